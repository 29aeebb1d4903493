//! The marks that hide a skill. Any doubt about one hides the skill from everyone.

use std::collections::BTreeSet;

use super::config::Overlay;
use super::repair;
use crate::json::{self, Value};

pub const EXTENDED_ONLY: &str = "extended_only";
pub const REQUIRED_SCOPES: &str = "required_scopes";

/// Who may see a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience<'a> {
    Anyone,
    /// Signed-in callers that hold all of these scopes.
    SignedIn(Vec<&'a str>),
    /// A mark is misspelt or unreadable.
    Nobody,
}

pub fn audience(skill: &Value) -> Audience<'_> {
    let (mut hidden, mut scopes) = (false, Vec::new());
    for (key, value) in json::members(skill) {
        match (intended(key, value), value) {
            (None, _) => {}
            (Some(mark), _) if mark != key || !is_well_typed(mark, value) => return Audience::Nobody,
            (_, Value::Array(list)) => scopes = list.iter().map(json::string).collect(),
            _ => hidden = *value == true,
        }
    }
    if hidden || !scopes.is_empty() { Audience::SignedIn(scopes) } else { Audience::Anyone }
}

/// Whether the public card leaves this skill out.
pub fn is_hidden(skill: &Value) -> bool {
    audience(skill) != Audience::Anyone
}

pub fn is_well_typed(mark: &str, value: &Value) -> bool {
    match value {
        Value::Bool(_) => mark == EXTENDED_ONLY,
        Value::Array(scopes) => mark == REQUIRED_SCOPES && scopes.iter().all(|s| is_scope(json::string(s))),
        _ => false,
    }
}

/// A scope token, as in RFC 6749.
fn is_scope(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte))
}

pub fn check_scopes(scopes: &[String]) -> Result<(), String> {
    scopes.iter().find(|scope| !is_scope(scope)).map_or(Ok(()), |scope| {
        Err(format!(
            "`{}` is no scope name; write each scope on its own, without spaces.",
            json::excerpt(scope)
        ))
    })
}

/// Every scope that unlocks one of these skills or overlays.
pub fn scopes(skills: &[Value], overlays: &[Overlay]) -> BTreeSet<String> {
    let of_skills = skills.iter().flat_map(|skill| match audience(skill) {
        Audience::SignedIn(scopes) => scopes,
        Audience::Anyone | Audience::Nobody => vec![],
    });
    let of_overlays = overlays.iter().flat_map(|overlay| &overlay.required_scopes);
    of_skills.map(String::from).chain(of_overlays.cloned()).collect()
}

/// The mark that this member of a skill is, or was meant to be.
pub fn intended(key: &str, value: &Value) -> Option<&'static str> {
    if matches!(key, "id" | "name" | "description" | "tags" | "examples" | "inputModes" | "outputModes") {
        return None;
    }
    resembled(key).or_else(|| {
        let says = |words: &[&str], text: &str| words.iter().any(|word| json::same_name(word, text));
        let secret =
            ["hidden", "private", "internal", "extended", "authenticated", "extendedOnly", "authOnly"];
        let hides = repair::flag(value) == Some(true) && says(&secret, key)
            || says(&["visibility"], key) && says(&secret, json::string(value));
        hides.then_some(EXTENDED_ONLY)
    })
}

/// The mark that `key` spells, give or take case, a prefix and two slips of the keyboard.
fn resembled(key: &str) -> Option<&'static str> {
    const SLIPS: usize = 2;
    const fn spelling(word: &'static str, mark: &'static str) -> (&'static str, u32, &'static str) {
        (word, alphabet(word), mark)
    }
    const SPELLINGS: [(&str, u32, &str); 5] = [
        spelling("extendedonly", EXTENDED_ONLY),
        spelling("onlyextended", EXTENDED_ONLY),
        spelling("extendedcardonly", EXTENDED_ONLY),
        spelling("requiredscopes", REQUIRED_SCOPES),
        spelling("scopesrequired", REQUIRED_SCOPES),
    ];
    match key {
        EXTENDED_ONLY => return Some(EXTENDED_ONLY),
        REQUIRED_SCOPES => return Some(REQUIRED_SCOPES),
        _ if !(10..48).contains(&key.len()) => return None,
        _ => {}
    }
    let is_close = |word: &str| {
        let letters: String =
            key.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
        letters.ends_with(word)
            || letters.len().abs_diff(word.len()) <= SLIPS && strsim::osa_distance(&letters, word) <= SLIPS
    };
    // A slip loses at most one letter, which rules out most names before they are measured.
    let used = alphabet(key);
    let mut likely =
        SPELLINGS.into_iter().filter(|(_, needed, _)| (needed & !used).count_ones() as usize <= SLIPS);
    likely.find(|(word, ..)| is_close(word)).map(|(.., mark)| mark)
}

/// A bit for each letter that `word` uses, in either case.
const fn alphabet(word: &str) -> u32 {
    let (mut bits, mut rest) = (0, word.as_bytes());
    while let [byte, more @ ..] = rest {
        (bits, rest) = (bits | 1 << (*byte & 31), more);
    }
    bits
}

/// Whether this member, found anywhere but on a skill, was meant to hide something. An
/// extension's `params` may well speak of required scopes in their own sense.
pub fn is_stray(pointer: &str, key: &str, value: &Value) -> bool {
    let hides = || !json::is_empty(value) && repair::flag(value) != Some(false);
    let own_sense = |mark| mark == REQUIRED_SCOPES && pointer.contains("/params/");
    resembled(key).is_some_and(|mark| hides() && !own_sense(mark))
}
