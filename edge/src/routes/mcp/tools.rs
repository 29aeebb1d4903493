//! The tools. Each turns its arguments into the same commands that the admin API runs.

use shared::card::config::CAPABILITY;
use shared::card::edit::Edit;
use shared::card::marks::{EXTENDED_ONLY, REQUIRED_SCOPES};
use shared::card::{Binding, Content, Form, Interface, Version, skill_id, template};
use shared::face::{Caller, ExtendedCard, PublicCard, Site};
use shared::json::{self, Map, Node, Patch, Value, child_pointer, json};
use shared::lint;

use super::arguments::{self as args, schema};
use super::generate::generate;
use crate::host::ports::{Store, World};
use crate::host::registry::{Actor, Expect};
use crate::host::{Problem, Registry};
use crate::routes::admin::list_cards;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Adds,
    Alters,
}

type Tool = (&'static str, Effect, fn() -> Value, &'static str);

#[rustfmt::skip]
const TOOLS: [Tool; 14] = [
    ("list_agent_cards", Effect::Reads, schema::<args::Listing>, "List the stored cards, with their ids."),
    ("get_agent_card", Effect::Reads, schema::<args::Card>, "Get a card's stored record: the card with each skill's extended_only flag, its config, findings and URLs."),
    ("get_agent_card_spec", Effect::Reads, schema::<args::Card>, "Get a card as A2A JSON, with capabilities.extendedAgentCard and each skill's extended_only flag. It holds hidden skills, so do not publish it; view_agent_card shows what callers get."),
    ("design_agent_card", Effect::Adds, schema::<args::Design>, "Create a card, which is served at once. Set extended_agent_card to offer hidden skills to signed-in callers."),
    ("update_agent_card", Effect::Alters, schema::<args::Update>, "Change a card's members or settings. Whatever is left out keeps its value, and objects are merged."),
    ("add_agent_skill", Effect::Adds, schema::<args::AddSkill>, "Add a skill. It is public at once unless extended_only is true or it has required_scopes."),
    ("update_agent_skill", Effect::Alters, schema::<args::UpdateSkill>, "Change a skill. Whatever is left out keeps its value. extended_only false publishes a hidden skill and drops its required_scopes."),
    ("remove_agent_skill", Effect::Alters, schema::<args::RemoveSkill>, "Remove a skill from a card."),
    ("check_agent_card", Effect::Reads, schema::<args::Check>, "Find what is wrong with a card, and which A2A clients can read it."),
    ("fix_agent_card", Effect::Alters, schema::<args::Card>, "Apply every safe fix to a stored card. No fix loses data."),
    ("view_agent_card", Effect::Reads, schema::<args::View>, "Show the card that an anonymous or a signed-in caller gets, without its signatures."),
    ("list_card_revisions", Effect::Reads, schema::<args::Card>, "List a card's revisions, newest first: who changed what, and when."),
    ("rollback_agent_card", Effect::Alters, schema::<args::Rollback>, "Bring back an earlier revision's card and overlays, as a new revision."),
    ("ai_generate_full_agent_card", Effect::Adds, schema::<args::Generate>, "Have the host's model draft a whole new card from a description. The draft is stored unserved, for review."),
];

#[rustfmt::skip]
const OWNER_TOOLS: [Tool; 3] = [
    ("issue_card_key", Effect::Adds, schema::<args::IssueKey>, "Issue a key that opens one card's extended face. It is shown only in this result; callers send it as a bearer token."),
    ("list_card_keys", Effect::Reads, schema::<args::ListKeys>, "List a card's keys, without their secrets."),
    ("revoke_card_key", Effect::Alters, schema::<args::RevokeKey>, "Revoke a key. It stops working everywhere within 5 seconds."),
];

pub fn list(actor: &Actor) -> Value {
    let tools = TOOLS.iter().chain(OWNER_TOOLS.iter().filter(|_| actor.is_owner));
    tools
        .map(|(name, effect, schema, description)| {
            let hints = json!({ "readOnlyHint": *effect == Effect::Reads, "destructiveHint": *effect == Effect::Alters, "openWorldHint": name.starts_with("ai_") });
            json!({ "name": name, "description": description, "inputSchema": schema(), "annotations": hints })
        })
        .collect()
}

/// `None` if there is no such tool.
pub async fn run<S: Store, W: World>(
    registry: &Registry<S, W>,
    actor: &Actor,
    name: &str,
    arguments: Value,
) -> Option<Result<Value, Problem>> {
    TOOLS.iter().chain(&OWNER_TOOLS).find(|(known, ..)| *known == name)?;
    Some(match name {
        "ai_generate_full_agent_card" => async { generate(registry, actor, read(arguments)?).await }.await,
        _ => run_at_once(registry, actor, name, arguments),
    })
}

fn invalid(why: impl std::fmt::Display) -> Problem {
    Problem::new(422, format!("Nothing was changed: {why}."))
}

fn read<T: schemars::JsonSchema + serde::de::DeserializeOwned>(arguments: Value) -> Result<T, Problem> {
    args::read(arguments).map_err(invalid)
}

fn run_at_once<S: Store, W: World>(
    registry: &Registry<S, W>,
    actor: &Actor,
    name: &str,
    arguments: Value,
) -> Result<Value, Problem> {
    let change = |id: &str, edit, reveal| {
        registry.save(id, edit, Expect::AnyRevision, reveal, actor).map(|record| json!(record))
    };
    let card_id = |arguments| read(arguments).map(|args::Card { card_id }| card_id);
    Ok(match name {
        "list_agent_cards" => {
            list_cards(registry, &read::<args::Listing>(arguments)?.cursor.unwrap_or_default(), None)?
        }
        "get_agent_card" => json!(registry.record(&card_id(arguments)?, actor)?),
        "get_agent_card_spec" => specification(registry.content(&card_id(arguments)?)?.1),
        "design_agent_card" => {
            let args::Design { card_id, name, skills, members, settings } = read(arguments)?;
            let id = card_id.map_or_else(|| free_id(registry, &name), Ok)?;
            let mut card = template::blank(&name);
            card["skills"] = skills.into_iter().flatten().map(new_skill).collect::<Result<_, _>>()?;
            let (patches, config) = changes(&card, json!(members), settings)?;
            patches.iter().for_each(|patch| patch.apply(&mut card));
            if registry.head(&id)?.is_some() {
                return Err(invalid(format!(
                    "the card `{id}` exists; choose another card_id, or use update_agent_card"
                )));
            }
            json!(registry.save(&id, Edit::Replace { card, config }, Expect::NoCard, false, actor)?)
        }
        "update_agent_card" => {
            let args::Update { card_id, name, expected_revision, members, settings } = read(arguments)?;
            let mut members = json!(members);
            members["name"] = json!(name);
            let (patches, config) = changes(&registry.content(&card_id)?.1.card, members, settings)?;
            let expect = expected_revision.map_or(Expect::AnyRevision, Expect::Revision);
            json!(registry.save(&card_id, Edit::Update { patches, config }, expect, false, actor)?)
        }
        "add_agent_skill" => {
            let args::AddSkill { card_id, new } = read(arguments)?;
            change(&card_id, Edit::AddSkill(new_skill(new)?), false)?
        }
        "update_agent_skill" => {
            let args::UpdateSkill { card_id, skill_id, name, skill } = read(arguments)?;
            let reveal = skill.extended_only == Some(false);
            let mut members = skill_members(name, &skill)?;
            if reveal {
                members.extend([EXTENDED_ONLY, REQUIRED_SCOPES].map(|mark| (mark.into(), Value::Null)));
                members[EXTENDED_ONLY] = json!(false);
            }
            change(&card_id, Edit::UpdateSkill { id: skill_id, members }, reveal)?
        }
        "remove_agent_skill" => {
            let args::RemoveSkill { card_id, skill_id } = read(arguments)?;
            change(&card_id, Edit::RemoveSkill { id: skill_id }, false)?
        }
        "check_agent_card" => match read(arguments)? {
            args::Check { card_id: Some(id), card: None } => {
                let served = PublicCard::of(&registry.content(&id)?.1)
                    .render(Version::V03, &Site::unsigned(&actor.origin, &id));
                json!({ "findings": registry.record(&id, actor)?.findings, "clients": lint::verdicts(&served) })
            }
            args::Check { card_id: None, card: Some(card) } => {
                let card = Value::Object(card);
                json!({ "findings": lint::check(&card, lint::Context::default()), "clients": lint::verdicts(&card) })
            }
            _ => return Err(invalid("give either `card_id` or `card`")),
        },
        "fix_agent_card" => {
            let id = card_id(arguments)?;
            let (_, Content { card, config, .. }) = registry.content(&id)?;
            let card =
                lint::fixed(&card, lint::Context { source: Some(&actor.origin), config: Some(&config) });
            change(&id, Edit::Replace { card, config: Map::new() }, false)?
        }
        "view_agent_card" => {
            let args::View { card_id, scopes, protocol_version } = read(arguments)?;
            let version = Version::exactly(protocol_version.as_deref().unwrap_or("1.0"))
                .ok_or_else(|| invalid("`protocol_version` must be \"1.0\" or \"0.3\""))?;
            let (content, site) = (registry.content(&card_id)?.1, Site::unsigned(&actor.origin, &card_id));
            match scopes {
                Some(scopes) => {
                    ExtendedCard::of(&content, &Caller::verified("preview", scopes)).render(version, &site)
                }
                None => PublicCard::of(&content).render(version, &site),
            }
        }
        "list_card_revisions" => json!({ "revisions": registry.revisions(&card_id(arguments)?)? }),
        "rollback_agent_card" => {
            let args::Rollback { card_id, revision, reveal } = read(arguments)?;
            json!(registry.roll_back(&card_id, revision, Expect::AnyRevision, reveal == Some(true), actor)?)
        }
        "issue_card_key" => {
            let args::IssueKey { card_id, key } = read(arguments)?;
            registry.issue(Some(&card_id), key, actor)?
        }
        "list_card_keys" => {
            let args::ListKeys { card_id, cursor } = read(arguments)?;
            let (keys, next) = registry.credentials(Some(&card_id), &cursor.unwrap_or_default(), actor)?;
            json!({ "keys": keys, "next_cursor": next })
        }
        "revoke_card_key" => {
            let args::RevokeKey { card_id, key_id } = read(arguments)?;
            registry.revoke(Some(&card_id), &key_id, actor).map(|()| json!({ "revoked": key_id }))?
        }
        _ => return Err(invalid(format!("`{name}` is listed but not implemented"))),
    })
}

/// The stored card, with the capability and every skill's visibility spelt out.
fn specification(Content { card, config, .. }: Content) -> Value {
    let mut card = shared::card::repair::repaired(card, shared::card::shape::CARD);
    Patch::Set("/capabilities/extendedAgentCard".into(), json!(config.extended)).apply(&mut card);
    for skill in card.get_mut("skills").and_then(Value::as_array_mut).into_iter().flatten() {
        skill[EXTENDED_ONLY] =
            json!(shared::card::marks::audience(skill) != shared::card::marks::Audience::Anyone);
    }
    card
}

/// An id that no card has, made from `name`.
pub(super) fn free_id<S: Store, W: World>(registry: &Registry<S, W>, name: &str) -> Result<String, Problem> {
    let stem = template::card_id(name);
    for id in std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}"))) {
        if registry.head(&id)?.is_none() {
            return Ok(id);
        }
    }
    Ok(stem)
}

/// Patches for the members that are given, and the changes to the config.
fn changes(card: &Value, mut members: Value, settings: args::Settings) -> Result<(Vec<Patch>, Map), Problem> {
    if let Some(url) = settings.url {
        let own = Node::root(card).get("supportedInterfaces");
        match Form::declared(card) {
            _ if !members["supportedInterfaces"].is_null() => {
                return Err(invalid("give either `url` or `supported_interfaces`"));
            }
            Some(Form::V03) => members["url"] = json!(url),
            None => {
                members["supportedInterfaces"] =
                    Interface::list(&[Interface::new(&url, Binding::JsonRpc, Version::V1)])
            }
            Some(Form::V1) if own.items().count() == 1 && own.value[0].is_object() => {
                members["supportedInterfaces"] = own.value.clone();
                members["supportedInterfaces"][0]["url"] = json!(url);
            }
            Some(_) => {
                return Err(invalid(
                    "the card has several interfaces, so give `supported_interfaces` in place of `url`",
                ));
            }
        }
    }
    let mut patches = Vec::new();
    for (name, value) in json::members(&members).filter(|(_, value)| !value.is_null()) {
        let place = Node::root(card).get(name);
        match value.as_object().filter(|_| place.value.is_object()) {
            None => patches.push(Patch::Set(place.pointer, value.clone())),
            Some(inner) => patches.extend(inner.iter().map(|(key, value)| {
                match (child_pointer(&place.pointer, key), value) {
                    (pointer, Value::Null) => Patch::Remove(pointer),
                    (pointer, value) => Patch::Set(pointer, value.clone()),
                }
            })),
        }
    }
    let mut config = settings.config.unwrap_or_default();
    let flags = [(CAPABILITY, settings.extended_agent_card), ("served", settings.served)];
    config.extend(flags.into_iter().filter_map(|(name, flag)| Some((name.into(), json!(flag?)))));
    Ok((patches, config))
}

fn skill_members(name: Option<String>, skill: &args::Skill) -> Result<Map, Problem> {
    if skill.extended_only == Some(false)
        && skill.required_scopes.as_ref().is_some_and(|scopes| !scopes.is_empty())
    {
        return Err(invalid("a skill with `required_scopes` is hidden, so `extended_only` cannot be false"));
    }
    let mut members = json!({ "name": name });
    json::merge(&mut members, &json!(skill));
    Ok(json::members(&members)
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect())
}

fn new_skill(args::NewSkill { skill_id: given, id, name, skill }: args::NewSkill) -> Result<Map, Problem> {
    if given.is_some() && id.is_some() && given != id {
        return Err(invalid("`skill_id` and `id` differ"));
    }
    let id = given.or(id).unwrap_or_else(|| skill_id(&json!({ "name": name })));
    let mut members = template::skill(&id);
    members.extend(skill_members(Some(name), &skill)?);
    Ok(members)
}
