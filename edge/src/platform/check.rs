//! Lets the `cardstock` command read card files through the Worker's own Wasm.

use shared::card::CardFile;
use shared::json::json;
use shared::lint;
use wasm_bindgen::prelude::*;

/// JSON with the file's `findings`. If it can be read: its `id`, the `hostnames` that it claims, and
/// as text the `members` of a request that saves it.
#[wasm_bindgen]
pub fn read_card_file(bytes: &[u8]) -> String {
    let report = lint::check_card_file(bytes);
    let read = || {
        let file = CardFile::read(report.card?).ok()?;
        let content = file.content().ok()?;
        let members = format!("\"card\":{},\"config\":{}", file.card, json!(file.settings(&content)));
        Some(json!({ "id": file.id, "hostnames": content.config.default_for, "members": members }))
    };
    let mut answer = read().unwrap_or_default();
    answer["findings"] = json!(report.findings);
    answer.to_string()
}
