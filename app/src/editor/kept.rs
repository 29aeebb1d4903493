//! Drafts in the browser's storage. A card has room for two, so that one tab never erases another's.

use shared::json::Value;

use crate::browser::storage::Shelf;

const PLACES: [&str; 2] = ["draft:", "spare:"];

/// The ids of the cards that have a draft.
pub fn ids() -> Vec<String> {
    Shelf::Browser.names(PLACES[0])
}

/// The draft that was written last.
pub fn get(id: &str) -> Option<Value> {
    Shelf::Browser.get(&format!("{}{id}", PLACES[0]))
}

/// Puts `new` in place of `own`, the draft that this tab last read or wrote. False if there is no room.
pub fn replace(id: &str, own: Option<&Value>, new: Option<Value>) -> bool {
    let keys = PLACES.map(|place| format!("{place}{id}"));
    let others: Vec<Value> =
        keys.iter().filter_map(|key| Shelf::Browser.get(key)).filter(|kept| Some(kept) != own).collect();
    let mut drafts = new.into_iter().chain(others);
    keys.iter().all(|key| Shelf::Browser.put(key, drafts.next()))
}
