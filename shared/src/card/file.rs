//! A card with its settings, as the editor exports it and as git keeps it.

use super::Content;
use super::edit::Edit;
use crate::json::{Map, Value, json};

const FORMAT: u64 = 1;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CardFile {
    pub id: Option<String>,
    pub card: Value,
    /// `None` for a file that holds a bare card.
    pub config: Option<Map>,
}

impl CardFile {
    pub fn read(mut document: Value) -> Result<Self, String> {
        if !document["card"].is_object() || !document["name"].is_null() {
            return Ok(Self { card: document, ..Self::default() });
        } else if document.get("format").is_some_and(|format| *format != FORMAT) {
            return Err(format!(
                "The file has format {}, and this Cardstock reads {FORMAT}.",
                document["format"]
            ));
        }
        let config = match document["config"].take() {
            Value::Object(config) => config,
            Value::Null => Map::new(),
            _ => return Err("`config` must be an object.".into()),
        };
        Ok(Self {
            id: document["id"].as_str().map(String::from),
            card: document["card"].take(),
            config: Some(config),
        })
    }

    pub fn write(&self) -> Value {
        json!({ "format": FORMAT, "id": self.id, "card": self.card, "config": self.config })
    }

    /// The file as a host would hold it. A provider's secret is the host's alone, so one stands in.
    pub fn content(&self) -> Result<Content, String> {
        let edit = Edit::Replace { card: self.card.clone(), config: self.config.clone().unwrap_or_default() };
        let mut content = edit.apply(&Content::default())?;
        if let Some(provider) = content.config.provider.as_mut().filter(|provider| provider.secret.is_empty())
        {
            provider.secret = "kept-by-the-host".into();
        }
        Ok(content)
    }
}
