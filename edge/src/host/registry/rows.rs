//! Typed rows on top of the store.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Registry;
use crate::host::Problem;
use crate::host::ports::Store;

/// Padded, so that revisions sort as text.
pub fn revision_key(table: &str, id: &str, revision: u64) -> String {
    format!("{table}/{id}/{revision:012}")
}

/// The first key after `key`. Keys hold no spaces.
pub fn after(key: &str) -> String {
    format!("{key} ")
}

/// The first key after all that start with `prefix`.
pub fn end_of(prefix: &str) -> String {
    format!("{prefix}~")
}

pub fn parse<T: DeserializeOwned>(key: &str, text: &str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|_| Problem::storage(format!("the row {key} is unreadable")))
}

impl<S: Store, W> Registry<S, W> {
    pub(super) fn text(&self, key: &str) -> Result<Option<String>, Problem> {
        Ok(self.store.range(key, &after(key), 1)?.pop().map(|(_, text)| text))
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problem> {
        self.text(key)?.map(|text| parse(key, &text)).transpose()
    }

    /// The rows under `prefix` that follow `cursor`, each with the rest of its key.
    pub(super) fn list<T: DeserializeOwned>(
        &self,
        prefix: &str,
        cursor: &str,
        limit: usize,
    ) -> Result<Vec<(String, T)>, Problem> {
        let rows = self.store.range(&after(&format!("{prefix}{cursor}")), &end_of(prefix), limit)?;
        rows.iter().map(|(key, text)| Ok((key[prefix.len()..].into(), parse(key, text)?))).collect()
    }

    pub(super) fn put(&self, key: &str, value: &impl Serialize) -> Result<(), Problem> {
        self.store.put(key, &serde_json::to_string(value).map_err(Problem::storage)?)
    }

    pub(super) fn remove(&self, key: &str) -> Result<(), Problem> {
        self.store.delete(key, &after(key))
    }

    pub(super) fn remove_all(&self, prefix: &str) -> Result<(), Problem> {
        self.store.delete(prefix, &end_of(prefix))
    }
}
