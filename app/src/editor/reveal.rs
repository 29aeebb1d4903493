//! The question before hidden content goes public.

use leptos::prelude::*;
use shared::json::Value;
use shared::lint;

use super::document::locate;
use super::draft::Draft;
use crate::ui::{self, card};

/// Pointers to the draft's public skills that were hidden when it began.
pub fn in_draft(draft: Draft) -> Vec<String> {
    let (base, state) = (draft.base.read_untracked(), draft.state.read_untracked());
    lint::reveals(&base["card"], &state.document["card"]).into_iter().map(|finding| finding.pointer).collect()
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
