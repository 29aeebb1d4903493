//! The question before hidden content goes public.

use std::collections::HashSet;

use leptos::prelude::*;
use shared::card::Card;
use shared::card::marks::{Audience, audience};
use shared::json::{Value, string};
use shared::lint;

use super::draft::{Draft, locate};
use crate::ui::{self, card};

/// Pointers to the draft's public skills that were hidden when it began, or copy one that is.
pub fn in_draft(draft: Draft) -> Vec<String> {
    let (old, new) = (draft.base.read_untracked()["card"].clone(), untrack(|| draft.get("/card")));
    let mut pointers: Vec<String> =
        lint::reveals(&old, &new).into_iter().map(|finding| finding.pointer).collect();
    let [old, new] = [old, new].map(Card::read);
    let words = |skill: &Value| ["name", "description"].map(|member| string(&skill[member]).to_owned());
    let is_public = |skill: &&Value| audience(skill) == Audience::Anyone;
    let known: HashSet<_> = old.skills().iter().filter(is_public).map(words).collect();
    let secret: HashSet<_> =
        old.skills().iter().chain(new.skills()).filter(|skill| !is_public(skill)).map(words).collect();
    for (index, skill) in new.skills().iter().enumerate() {
        let (pointer, words) = (format!("/skills/{index}"), words(skill));
        if is_public(&skill)
            && secret.contains(&words)
            && !known.contains(&words)
            && !pointers.contains(&pointer)
        {
            pointers.push(pointer);
        }
    }
    pointers
}

/// True at once if there is nothing to ask about.
pub async fn agree(card: &Value, pointers: &[String]) -> bool {
    let skills: Vec<Value> = pointers.iter().map(|pointer| locate(card, pointer).value.clone()).collect();
    let body = move || {
        let items = skills.iter().map(|skill| view! { <li>{card::skill(skill, vec![])}</li> }).collect_view();
        let warning = ui::prose(
            "Until now only signed-in callers saw this. Anyone will, and copies cannot be called back.",
        );
        view! { {warning}<ul class="list">{items}</ul> }.into_any()
    };
    pointers.is_empty() || ui::ask("Make hidden content public?", &["Make it public"], body).await.is_some()
}
