//! Cardstock's own credentials: `cardstock_<kind>_<id><secret><check>`, in hex. The check lets an
//! isolate turn away a mistyped or made-up one without asking the Registry.

use serde::{Deserialize, Serialize};
use shared::sign::digest;

const PREFIX: &str = "cardstock_";
const ID_LENGTH: usize = 16;
const CHECK_LENGTH: usize = 6;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// Opens one card's extended face.
    Key,
    /// Lets an editor in.
    Token,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Key => "cardstock_key_",
            Self::Token => shared::client::relay::EDITOR_TOKEN_PREFIX,
        }
    }
}

/// All that the Registry ever learns of a presented credential.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub id: String,
    pub hash: String,
}

pub fn is_ours(text: &str) -> bool {
    text.starts_with(PREFIX)
}

pub fn mint(kind: Kind, random: [u8; 32]) -> (String, Fingerprint) {
    let body = hex(&random);
    let secret = format!("{}{body}{}", kind.prefix(), check(&body));
    let fingerprint = Fingerprint { id: body[..ID_LENGTH].into(), hash: digest(&secret) };
    (secret, fingerprint)
}

/// `None` for a text that was never minted as this kind.
pub fn fingerprint(kind: Kind, text: &str) -> Option<Fingerprint> {
    let (body, given) = text.strip_prefix(kind.prefix())?.split_at_checked(64)?;
    let id = body.get(..ID_LENGTH).filter(|_| check(body) == given)?;
    Some(Fingerprint { id: id.into(), hash: digest(text) })
}

fn check(body: &str) -> String {
    hex(&digest(body).as_bytes()[..CHECK_LENGTH / 2])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
