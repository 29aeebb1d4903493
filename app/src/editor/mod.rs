//! The card editor. `draft` is the document being edited, `api` the host, and `page` joins them.

mod api;
mod cards;
mod connect;
mod document;
mod draft;
mod files;
mod form;
mod json_view;
mod kept;
mod keys;
mod leaks;
mod page;
mod problems;
mod reveal;
mod revisions;
mod save;
mod start;
mod undo;
mod view_as;

pub use start::page;
