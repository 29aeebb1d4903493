//! Turns a tool's arguments into members of a card.

use shared::card::config::CAPABILITY;
use shared::card::{Binding, Form, Interface, Version, skill_id, template};
use shared::json::{self, Map, Node, Patch, Value, child_pointer, json};

use super::arguments as args;

/// How the arguments contradict each other, or the card.
type Fault = &'static str;

/// Patches for the members that are given, and the changes to the config.
pub fn changes(
    card: &Value,
    mut members: Value,
    settings: args::Settings,
) -> Result<(Vec<Patch>, Map), Fault> {
    if let Some(url) = settings.url {
        let own = Node::root(card).get("supportedInterfaces");
        match Form::declared(card) {
            _ if !members["supportedInterfaces"].is_null() => {
                return Err("give either `url` or `supported_interfaces`");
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
                return Err(
                    "the card has several interfaces, so give `supported_interfaces` in place of `url`",
                );
            }
        }
    }
    let mut patches = Vec::new();
    for (name, value) in json::members(&members).filter(|(_, value)| !value.is_null()) {
        let place = Node::root(card).get(name);
        match value.as_object().filter(|_| place.value.is_object()) {
            None => patches.push(Patch::Set(place.pointer, value.clone())),
            Some(inner) => patches.extend(
                inner
                    .iter()
                    .map(|(key, value)| Patch::put(child_pointer(&place.pointer, key), value.clone())),
            ),
        }
    }
    let mut config = settings.config.unwrap_or_default();
    let flags = [(CAPABILITY, settings.extended_agent_card), ("served", settings.served)];
    config.extend(flags.into_iter().filter_map(|(name, flag)| Some((name.into(), json!(flag?)))));
    Ok((patches, config))
}

pub fn skill_members(name: Option<String>, skill: &args::Skill) -> Result<Map, Fault> {
    if skill.extended_only == Some(false)
        && skill.required_scopes.as_ref().is_some_and(|scopes| !scopes.is_empty())
    {
        return Err("a skill with `required_scopes` is hidden, so `extended_only` cannot be false");
    }
    let mut members = json!({ "name": name });
    json::merge(&mut members, &json!(skill));
    Ok(json::members(&members)
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect())
}

pub fn new_skill(args::NewSkill { skill_id: given, id, name, skill }: args::NewSkill) -> Result<Map, Fault> {
    if given.is_some() && id.is_some() && given != id {
        return Err("`skill_id` and `id` differ");
    }
    let id = given.or(id).unwrap_or_else(|| skill_id(&json!({ "name": name })));
    let mut members = template::skill(&id);
    members.extend(skill_members(Some(name), &skill)?);
    Ok(members)
}
