//! V8 compiles each function when it is first called. Rendering and signing a card while the
//! Worker starts moves that out of the first request, which has only 10 ms on the free plan.

use shared::card::{Content, Version};
use shared::face::{PublicCard, Site};
use shared::json::{self, json};
use shared::sign::SigningKeys;
use wasm_bindgen::prelude::*;

/// The key whose private part is 1. What it signs is thrown away.
const TOY_KEY: &str = r#"{"keys": [{"kty": "EC", "crv": "P-256",
    "x": "axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY",
    "y": "T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU",
    "d": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE"}]}"#;

#[wasm_bindgen]
pub fn warm_up() -> Option<String> {
    let card = json::parse(include_str!("../host/registry/demo.json")).ok()?;
    let stored = json!(PublicCard::of(&Content { card, ..Content::default() })).to_string();
    let card: PublicCard = serde_json::from_slice(stored.as_bytes()).ok()?;
    let keys = SigningKeys::parse(TOY_KEY).ok()?;
    Some(card.render(Version::V03, &Site { origin: "", id: "", keys: Some(&keys) }).to_string())
}
