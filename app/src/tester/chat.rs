//! The conversation, and the form that adds to it.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shared::client::{Call, Entry};
use shared::json;
use shared::protocol::Operation;
use shared::protocol::task::{FileSource, Part, State};

use super::Tester;
use super::exchange::Exchange;
use crate::browser::{self, File};
use crate::ui::{self, Input, Tone};

/// How much of a long conversation is drawn, counting from its end. The history has all of it.
const SHOWN_ENTRIES: usize = 100;
const SHOWN_PARTS: usize = 20;
const SHOWN_BYTES: usize = 8000;
const MAX_FILE_MEGABYTES: usize = 8;

/// The message that is being written.
#[derive(Clone, Copy, Default)]
pub struct Unsent {
    text: RwSignal<String>,
    data: RwSignal<String>,
    files: RwSignal<Vec<Part>>,
}

pub fn pane(tester: Tester) -> AnyView {
    let (conversation, limit) = (tester.conversation, RwSignal::new(SHOWN_ENTRIES));
    let first = Memo::new(move |_| conversation.read().entries.len().saturating_sub(limit.get()));
    let keys = move || {
        conversation
            .read()
            .entries
            .iter()
            .enumerate()
            .skip(first.get())
            .map(|(index, (_, changes))| (index, *changes))
            .collect::<Vec<_>>()
    };
    let draw = move |(index, _): (usize, usize)| {
        conversation.read_untracked().entries.get(index).map(|(one, _)| entry(one))
    };
    let earlier = move || {
        (first.get() > 0)
            .then(|| ui::button("Show earlier", "quiet", move || *limit.write() += SHOWN_ENTRIES))
    };
    let is_empty = Memo::new(move |_| conversation.read().entries.is_empty());
    view! {
        <section class="panel stack" aria-label="Conversation">
            <div class="chat" role="log" aria-label="Transcript" tabindex="0" hidden=is_empty>
                <div class="stack tight">{earlier}<For each=keys key=|key| *key children=draw /></div>
            </div>
            {composer(tester, is_empty)}
        </section>
    }
    .into_any()
}

fn entry(entry: &Entry) -> AnyView {
    let bubble = |class: &'static str, who: String, parts: &[Part]| {
        let skipped = parts.len().saturating_sub(SHOWN_PARTS);
        let who = if skipped > 0 {
            format!("{who} · the last {SHOWN_PARTS} of {} parts", parts.len())
        } else {
            who
        };
        view! { <div class=class><small>{who}</small>{parts[skipped..].iter().map(part).collect_view()}</div> }.into_any()
    };
    match entry {
        Entry::Message(message) if message.from_agent => bubble("bubble", "Agent".into(), &message.parts),
        Entry::Message(message) => bubble("bubble own", "You".into(), &message.parts),
        Entry::Artifact(artifact) => bubble("bubble", format!("Artifact {}", artifact.name), &artifact.parts),
        Entry::Warning(text) => ui::notice(Tone::Warning, text, vec![]),
        Entry::State(state) => {
            let tone = match state {
                State::Completed => Tone::Pass,
                State::Failed | State::Rejected => Tone::Fail,
                _ if state.waits_for_client() => Tone::Warning,
                _ => Tone::Plain,
            };
            ui::badge(tone, state.name())
        }
    }
}

/// Nothing is loaded from elsewhere: a file's URL is only a link.
fn part(part: &Part) -> AnyView {
    match part.clone() {
        Part::Text(text) if text.len() > SHOWN_BYTES => {
            let end = format!("…{}", &text[text.floor_char_boundary(text.len() - SHOWN_BYTES)..]);
            view! { {ui::disclosure("The whole text", false, move || ui::code(text.clone()))}<p>{end}</p> }
                .into_any()
        }
        Part::Text(text) => view! { <p>{text}</p> }.into_any(),
        Part::Data(data) => ui::code(json::pretty(&data)),
        Part::File { name, media_type, source: FileSource::Url(url) } => {
            view! { <p>{format!("{name} {media_type} ")}{ui::link(&url, &url)}</p> }.into_any()
        }
        Part::File { name, media_type, source: FileSource::Base64(text) } => {
            // ProtoJSON allows either alphabet, padded or not.
            let Ok(bytes) =
                STANDARD_NO_PAD.decode(text.trim_end_matches('=').replace('-', "+").replace('_', "/"))
            else {
                return ui::notice(Tone::Warning, &format!("The file {name} is not base64."), vec![]);
            };
            let name = if name.is_empty() { "file".into() } else { name };
            ui::button(&format!("Download {name} ({media_type}, {} B)", bytes.len()), "", move || {
                browser::download(&name, &bytes)
            })
        }
    }
}

fn composer(tester: Tester, is_empty: Memo<bool>) -> AnyView {
    let Unsent { text, data, files } = tester.unsent;
    let (fault, streams, is_hasty) =
        (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(false));
    let is_running =
        |exchange: &ArcRwSignal<Exchange>| exchange.with(|one| one.call.is_some() && one.stop.is_some());
    let is_busy = Memo::new(move |_| tester.history.read().iter().any(is_running));
    Effect::new(move || streams.set(tester.agent.get().is_some_and(|agent| agent.card.can("streaming"))));
    let parts = move || {
        let mut parts: Vec<Part> = Some(text.get_untracked())
            .filter(|text| !text.trim().is_empty())
            .map(Part::Text)
            .into_iter()
            .collect();
        parts.extend(files.get_untracked());
        if !data.read_untracked().trim().is_empty() {
            parts.push(Part::Data(
                json::parse(&data.read_untracked())
                    .map_err(|error| format!("The data part is not JSON. {error}"))?,
            ));
        }
        if parts.is_empty() { Err("Write a message first.".to_owned()) } else { Ok(parts) }
    };
    let send = move || {
        let parts = match parts() {
            Ok(parts) => parts,
            Err(why) => return fault.set(why),
        };
        let message = tester.conversation.read_untracked().message(browser::random_id(), parts);
        tester.conversation.write().say(message.clone());
        let typed = (text.get_untracked(), data.get_untracked(), files.get_untracked());
        [text, data, fault].iter().for_each(|field| field.set(String::new()));
        files.set(vec![]);
        let operation = if streams.get_untracked() { Operation::Stream } else { Operation::Send };
        spawn_local(async move {
            let was_taken = tester
                .call(Call { message, return_immediately: is_hasty.get_untracked(), ..Call::new(operation) })
                .await;
            // What the agent did not take comes back, unless something new has been typed.
            if !was_taken && text.read_untracked().is_empty() {
                text.set(typed.0);
                data.set(typed.1);
                files.set(typed.2);
            }
        });
    };
    let attach = move |file: Result<File, String>| match file {
        Ok(File { name, media_type, bytes }) => files.write().push(Part::File {
            name,
            media_type,
            source: FileSource::Base64(STANDARD.encode(bytes)),
        }),
        Err(why) => fault.set(why),
    };
    let attached = move || {
        let one = |(index, file): (usize, &Part)| match file {
            Part::File { name, .. } => {
                Some(ui::button(&format!("Remove {name}"), "quiet", move || _ = files.write().remove(index)))
            }
            _ => None,
        };
        files.read().iter().enumerate().filter_map(one).collect_view()
    };
    let shortcut = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            send();
        }
    };
    view! {
        <div class="stack tight" on:keydown=shortcut>
            {Input::area("Message").placeholder("Say something to the agent. Ctrl+Enter sends it.").bind(text)}
            {ui::disclosure("Data part and options", false, move || view! {
                {Input::area("Data part").placeholder("{\"harbour\": \"Kiel\"}").bind(data)}
                {ui::checkbox("Return at once, without waiting for the task", is_hasty.into())}
            }.into_any())}
            {move || (!fault.read().is_empty()).then(|| ui::notice(Tone::Fail, &fault.read(), vec![]))}
            <div class="row">
                {ui::button("Send", "primary", send)}
                {move || is_busy.get().then(|| ui::button("Stop", "danger", move || tester.stop_calls()))}
                {ui::toggle("Stream", "", streams.into())}
                {ui::file_button("Attach a file", MAX_FILE_MEGABYTES, attach)}
                {attached}
                {move || (!is_empty.get()).then(|| ui::button("Start over", "quiet", move || tester.start_over()))}
            </div>
        </div>
    }
    .into_any()
}
