//! Finds the hidden skills that an edit would publish.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Finding, rules};
use crate::card::marks::is_hidden;
use crate::card::{repair, shape, skill_id};
use crate::json::{self, Value, excerpt, json, string};

/// The skills that `new` shows to anyone, although `old` hid them. A skill is known by its id, a
/// copy by its name with its description, and one whose id has gone by either of those.
pub fn reveals(old: &Value, new: &Value) -> Vec<Finding> {
    let (old, new) = (skills(old), skills(new));
    let (hidden, public): (Vec<&Value>, Vec<&Value>) = old.iter().partition(|skill| is_hidden(skill));
    let hidden_ids: HashSet<String> = hidden.iter().copied().map(skill_id).collect();
    let new_ids: Vec<String> = new.iter().map(skill_id).collect();
    let kept_ids: HashSet<&String> = new_ids.iter().collect();

    let mut copies: HashSet<[&str; 2]> = hidden.iter().copied().map(texts).collect();
    let gone = hidden.into_iter().filter(|skill| !kept_ids.contains(&skill_id(skill)));
    let mut traces: HashSet<&str> = gone.flat_map(texts).collect();
    // What was public already, or is empty, gives nothing away.
    for known in public.into_iter().map(texts).chain([[""; 2]]) {
        copies.remove(&known);
        known.iter().for_each(|text| _ = traces.remove(text));
    }

    let was_hidden = |skill: &Value, id: &String| {
        let texts = texts(skill);
        hidden_ids.contains(id) || copies.contains(&texts) || texts.iter().any(|text| traces.contains(text))
    };
    let finding = |(index, (_, id)): (usize, (_, &String))| {
        let message = format!(
            "This would make the hidden skill `{}` public. To do that, send `reveal: true`.",
            excerpt(id)
        );
        Finding::new(&rules::REVEALS_HIDDEN_SKILL, &format!("/skills/{index}"), message)
    };
    let skills = new.iter().zip(&new_ids).enumerate();
    skills
        .filter(|(_, (skill, id))| skill.is_object() && was_hidden(skill, id) && !is_hidden(skill))
        .map(finding)
        .collect()
}

/// Skills that are keyed by id are read as a list.
fn skills(card: &Value) -> Cow<'_, [Value]> {
    match json::member(card, "skills") {
        Value::Array(list) => list.into(),
        other => {
            json::items(&repair::repaired(json!({ "skills": other }), shape::CARD)["skills"]).to_vec().into()
        }
    }
}

fn texts(skill: &Value) -> [&str; 2] {
    ["name", "description"].map(|name| string(json::member(skill, name)))
}
