//! The card editor. `draft` is the document being edited, `api` the host, and `page` joins them.

mod api;
mod cards;
mod connect;
mod draft;
mod files;
mod form;
mod json_view;
mod kept;
mod keys;
mod page;
mod problems;
mod reveal;
mod revisions;
mod save;
mod start;
mod view_as;

pub use start::page;
