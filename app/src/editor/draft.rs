//! The document being edited, `{card, config}`, with its findings, undo and a copy in the browser.

use leptos::prelude::*;
use shared::card::config::CAPABILITY;
use shared::card::edit::{Edit, capability};
use shared::card::{CardFile, Config, Content};
use shared::json::{self, Map, Node, Patch, Value, json, split_pointer};
use shared::lint::{self, Finding, rules};

use super::kept;
use crate::browser::{self, measured, now};

const KEEP_DELAY: std::time::Duration = std::time::Duration::from_millis(150);
const UNDO_STEPS: usize = 100;
/// Typing in one place makes one step to undo, until it pauses for this long.
const PAUSE_MILLIS: f64 = 1000.0;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// The last that was readable.
    pub document: Value,
    /// What the JSON view holds while that is not JSON.
    pub broken: Option<String>,
}

#[derive(Clone, Default)]
struct Steps {
    /// Documents as compact text, which is small.
    past: Vec<(String, Option<String>)>,
    future: Vec<(String, Option<String>)>,
    last: (String, f64),
}

#[derive(Clone, Copy)]
pub struct Draft {
    pub id: StoredValue<String>,
    /// The record that the edits started from. For a card that no host has, it holds just the `card`.
    pub base: RwSignal<Value>,
    pub state: RwSignal<State>,
    /// The card as the host would hold it.
    pub content: Memo<Result<Content, String>>,
    pub findings: Memo<Vec<Finding>>,
    pub is_changed: Memo<bool>,
    /// False when the browser has no room for the draft.
    pub is_kept: RwSignal<bool>,
    /// The copy in the browser, as this tab last knew it.
    copy: StoredValue<Option<Value>>,
    steps: RwSignal<Steps>,
    /// The card as it was typed in the JSON view, until it is changed in some other way.
    typed: StoredValue<Option<String>>,
}

/// A record or a file as a document. The capability is kept in the card alone.
pub fn document_of(record: &Value) -> Value {
    let mut config = Config::default().to_map();
    config.extend(json::members(&record["config"]).map(|(name, value)| (name.clone(), value.clone())));
    let mut card = record["card"].clone();
    if config.shift_remove(CAPABILITY) == Some(json!(true)) {
        shared::card::edit::set_capability(&mut card, true);
    }
    json!({ "card": card, "config": config })
}

/// The settings that differ from the record's. Sending no more leaves a teammate's changes alone.
fn changed_config(document: &Value, base: &Value) -> Map {
    let old = document_of(&json!({ "config": base["config"] }));
    let changed = json::members(&document["config"]).filter(|(name, value)| old["config"][name] != **value);
    let mut config: Map = changed.map(|(name, value)| (name.clone(), value.clone())).collect();
    if base["config"][CAPABILITY] == true && capability(&document["card"]).is_none() {
        config.insert(CAPABILITY.into(), json!(false));
    }
    config
}

/// Where a finding points, in the document.
pub fn place(finding: &Finding) -> String {
    if finding.pointer.starts_with("/config/") {
        finding.pointer.clone()
    } else {
        format!("/card{}", finding.pointer)
    }
}

/// The value at `pointer`, under whichever spelling the card uses.
pub fn locate<'a>(document: &'a Value, pointer: &str) -> Node<'a> {
    split_pointer(pointer).fold(Node::root(document), |node, step| match step.parse::<usize>() {
        Ok(index) if node.value.is_array() => {
            Node { value: &node.value[index], pointer: format!("{}/{index}", node.pointer) }
        }
        _ => node.get(&step),
    })
}

impl Draft {
    /// Takes up the draft that the browser kept for this card, unless `state` is given.
    pub fn open(id: &str, record: Value, state: Option<State>) -> Self {
        let copy = kept::get(id).filter(|_| state.is_none());
        let (base, state) = match (copy.clone(), state) {
            (Some(mut copy), _) => {
                let state = State {
                    broken: copy["broken"].as_str().map(String::from),
                    document: copy["document"].take(),
                };
                // The host's record is the fuller one, while it is the same revision.
                let is_current = !record.is_null() && copy["base"]["revision"] == record["revision"];
                (if is_current { record } else { copy["base"].take() }, state)
            }
            (None, Some(state)) => (json!({ "card": state.document["card"] }), state),
            (None, None) => (record.clone(), State { document: document_of(&record), broken: None }),
        };
        let (base, state) = (RwSignal::new(base), RwSignal::new(state));
        let original = Memo::new(move |_| document_of(&base.read()));
        let stored = Memo::new(move |_| {
            let config = base.read()["config"].as_object().cloned();
            let mut content = CardFile { id: None, card: json!({}), config }.content().unwrap_or_default();
            content.config.extended = base.read()["config"][CAPABILITY] == true;
            content
        });
        let content = Memo::new(move |_| {
            let document = &state.read().document;
            Edit::Replace { card: document["card"].clone(), config: changed_config(document, &base.read()) }
                .apply(&stored.read())
        });
        let origin = browser::origin();
        let findings = Memo::new(move |_| match (&state.read().broken, &*content.read()) {
            (Some(text), _) => lint::check_file(text.as_bytes(), lint::Context::default()).findings,
            (None, Ok(content)) => measured("check", || lint::findings_of(content, &origin)),
            (None, Err(why)) => vec![Finding::new(&rules::BAD_SETTING, "/config/", why.clone())],
        });
        let is_changed = Memo::new(move |_| {
            base.read()["revision"].is_null()
                || state.with(|state| state.broken.is_some() || state.document != *original.read())
        });
        let draft = Self {
            id: StoredValue::new(id.into()),
            base,
            state,
            content,
            findings,
            is_changed,
            is_kept: RwSignal::new(true),
            copy: StoredValue::new(copy),
            steps: Default::default(),
            typed: Default::default(),
        };
        let is_due = StoredValue::new(false);
        window_event_listener(leptos::ev::pagehide, move |_| {
            _ = (is_changed.get_untracked() || is_due.get_value()).then(|| draft.keep())
        });
        Effect::new(move |was_changed: Option<bool>| {
            state.track();
            if (is_changed.get() || was_changed == Some(true))
                && !std::mem::replace(&mut is_due.write_value(), true)
            {
                let keep = move || {
                    is_due.set_value(false);
                    draft.keep();
                };
                set_timeout(keep, KEEP_DELAY);
            }
            is_changed.get()
        });
        draft
    }

    /// Writes the draft to the browser, or removes it once nothing is unsaved.
    pub fn keep(self) {
        let is_abandoned = self.state.read_untracked().document.is_null();
        let value = (self.is_changed.get_untracked() && !is_abandoned).then(|| {
            let (state, base) = (self.state.read_untracked(), self.base.read_untracked());
            let base = (!base.is_null()).then(|| json!({ "revision": base["revision"], "card": base["card"], "config": base["config"], "urls": base["urls"] }));
            let mut value = json!({ "base": base, "document": state.document, "broken": state.broken });
            Patch::Remove("/document/config/provider/secret".into()).apply(&mut value);
            value
        });
        let was_kept = kept::replace(&self.id.read_value(), self.copy.read_value().as_ref(), value.clone());
        if was_kept {
            self.copy.set_value(value);
        }
        self.is_kept.set(was_kept || browser::is_embedded());
    }

    /// The value at `pointer`; null if there is none.
    pub fn get(self, pointer: &str) -> Value {
        locate(&self.state.read().document, pointer).value.clone()
    }

    /// Null removes the member.
    pub fn set(self, pointer: &str, value: Value) {
        self.edit(pointer, &mut |document| {
            Patch::put(locate(document, pointer).pointer, value.clone()).apply(document)
        });
    }

    /// Edits with the same `place`, in quick succession, are undone together. An empty one stands alone.
    pub fn edit(self, place: &str, change: &mut dyn FnMut(&mut Value)) {
        self.remember(place);
        self.state.update(|state| {
            state.broken = None;
            change(&mut state.document);
        });
    }

    /// Takes the card from the JSON view's text.
    pub fn type_json(self, text: String) {
        self.remember("json");
        self.typed.set_value(Some(text.clone()));
        self.state.update(|state| {
            match measured("read", || json::text(text.as_bytes()).and_then(json::parse)) {
                Ok(card) => (state.document["card"], state.broken) = (card, None),
                Err(_) => state.broken = Some(text),
            }
        });
    }

    /// What the JSON view shows.
    pub fn text(self) -> String {
        self.state.with(|state| {
            state
                .broken
                .clone()
                .or(self.typed.get_value())
                .unwrap_or_else(|| json::pretty(&state.document["card"]))
        })
    }

    /// Opens another local file.
    pub fn replace(self, state: State) {
        self.remember("");
        self.base.set(json!({ "card": state.document["card"] }));
        self.state.set(state);
    }

    /// Starts again from the host's record, or with null gives the draft up. Undo ends here, since
    /// older steps would take back a teammate's changes unnoticed.
    pub fn reset(self, record: Value) {
        let document = if record.is_null() { Value::Null } else { document_of(&record) };
        self.typed.set_value(None);
        self.steps.set(Steps::default());
        self.state.set(State { document, broken: None });
        self.base.set(record);
        self.keep();
    }

    /// Returns what takes back every later edit, as if it had not been made.
    pub fn checkpoint(self) -> impl FnOnce() {
        let (state, steps, typed) =
            (self.state.get_untracked(), self.steps.get_untracked(), self.typed.get_value());
        move || {
            self.typed.set_value(typed);
            self.steps.set(steps);
            self.state.set(state);
        }
    }

    /// Whether the host has had this card.
    pub fn is_stored(self) -> bool {
        self.base.read()["revision"].is_number()
    }

    /// The body of a save.
    pub fn request(self) -> Value {
        let (state, base) = (self.state.read_untracked(), self.base.read_untracked());
        json!({ "card": state.document["card"], "config": changed_config(&state.document, &base), "expected_revision": base["revision"], "via": "editor" })
    }

    fn snapshot(self) -> (String, Option<String>) {
        self.state.with_untracked(|state| (state.document.to_string(), state.broken.clone()))
    }

    fn remember(self, place: &str) {
        let mut steps = self.steps.write();
        if place.is_empty() || steps.last.0 != place || now() - steps.last.1 > PAUSE_MILLIS {
            let excess = steps.past.len().saturating_sub(UNDO_STEPS);
            steps.past.drain(..excess);
            steps.past.push(self.snapshot());
        }
        steps.future.clear();
        self.typed.set_value(None);
        steps.last = (place.into(), now());
    }

    pub fn can_step(self, back: bool) -> bool {
        self.steps.with(|steps| !if back { &steps.past } else { &steps.future }.is_empty())
    }

    /// Undoes or redoes.
    pub fn step(self, back: bool) {
        let Steps { past, future, last } = &mut *self.steps.write();
        let (from, to) = if back { (past, future) } else { (future, past) };
        if let Some((document, broken)) = from.pop() {
            to.push(self.snapshot());
            last.0.clear();
            self.typed.set_value(None);
            self.state.set(State {
                document: json::parse_envelope(document.as_bytes()).unwrap_or_default(),
                broken,
            });
        }
    }
}
