//! The browser app. Each module uses only the ones listed before it.

mod browser;

mod ui;

pub mod tester;

pub mod editor;
