//! Everything that the Registry stores, in pages, so that no export needs much memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::json::{self, Value};

use super::rows::{after, end_of, parse};
use super::{Actor, Registry};
use crate::host::Problem;
use crate::host::ports::{Store, World};
use crate::host::wire::FORMAT;

const PAGE_SIZE: usize = 1024 * 1024;
/// The tables that are exported. The rest is rebuilt from them.
const TABLES: [&str; 6] = ["card/", "content/", "gone/", "key/", "log/", "token/"];

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub(super) format: u32,
    /// The same on every page, unless the host changed between them.
    pub(super) serial: u64,
    pub(super) cursor: String,
    pub(super) next_cursor: Option<String>,
    /// As text, so that only one at a time takes the memory of a parsed card.
    pub(super) rows: BTreeMap<String, Box<RawValue>>,
}

impl<S: Store, W: World> Registry<S, W> {
    /// Holds hidden skills and the hashes of keys, but no provider's secret.
    pub fn export(&self, cursor: &str, actor: &Actor) -> Result<Page, Problem> {
        actor.must_own("export")?;
        let mut page = Page {
            format: FORMAT,
            serial: self.serial.get(),
            cursor: cursor.into(),
            next_cursor: None,
            rows: BTreeMap::new(),
        };
        let (mut last, mut size) = (cursor.to_owned(), 0);
        for table in TABLES {
            let batch = if table == "content/" { 4 } else { 200 };
            while let rows @ [_, ..] =
                &self.store.range(&after(&last).max(table.into()), &end_of(table), batch)?[..]
            {
                for (key, text) in rows {
                    if size > PAGE_SIZE {
                        return Ok(Page { next_cursor: Some(last), ..page });
                    }
                    page.rows.insert(key.clone(), exported(key, text)?);
                    (last, size) = (key.clone(), size + key.len() + text.len());
                }
            }
        }
        Ok(page)
    }
}

/// Only a head holds a secret. Every other row goes out as it is.
fn exported(key: &str, text: &str) -> Result<Box<RawValue>, Problem> {
    if !key.starts_with("card/") {
        return parse(key, text);
    }
    let mut head: Value = parse(key, text)?;
    json::Patch::Remove("/policy/provider/secret".into()).apply(&mut head);
    parse(key, &head.to_string())
}
