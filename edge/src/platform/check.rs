//! Lets the `cardstock` command read card files through the Worker's own Wasm.

use shared::card::CardFile;
use shared::json::json;
use shared::lint;
use wasm_bindgen::prelude::*;

/// JSON with the file's `findings`, its `id`, and as text the `members` of a request that saves it.
#[wasm_bindgen]
pub fn read_card_file(bytes: &[u8]) -> String {
    let report = lint::check_card_file(bytes);
    let file = report.card.and_then(|document| CardFile::read(document).ok());
    let members =
        file.as_ref().map(|file| format!("\"card\":{},\"config\":{}", file.card, json!(file.config)));
    json!({ "findings": report.findings, "id": file.and_then(|file| file.id), "members": members })
        .to_string()
}
