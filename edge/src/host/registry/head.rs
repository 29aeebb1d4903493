//! What the Registry keeps beside a card's content, so that most questions need not read it.

use serde::{Deserialize, Serialize};
use shared::card::marks::{self, Audience};
use shared::card::scheme::Kind;
use shared::card::{Card, Content, Version};
use shared::face::{Endpoints, PublicCard, Site};
use shared::json::{self, json, string};
use shared::sign::digest;

use crate::host::wire::{Edition, FORMAT, Policy};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    pub revision: u64,
    pub updated: u64,
    pub name: String,
    pub served: bool,
    pub skills: usize,
    pub hidden_skills: usize,
    /// Moves only when `public_digest` does, so a hidden edit leaves no trace in public.
    pub public: Edition,
    public_digest: String,
    pub policy: Policy,
}

impl Head {
    /// `is_same` says that the content is that of `previous`.
    pub(super) fn new(
        content: &Content,
        previous: Option<&Self>,
        is_same: bool,
        revision: u64,
        now: u64,
    ) -> Self {
        let (card, config) = (Card::read(content.card.clone()), &content.config);
        // The merged form holds all that any client gets.
        let public = PublicCard::of(content).render(Version::V03, &Site::unsigned("", ""));
        let public_digest = digest(format!("{} {} {public}", config.served, config.cache_max_age));
        let created = previous.map_or(revision, |head| head.public.created);
        let edition = Edition { format: FORMAT, revision, modified: now, created };

        let hidden: Vec<Audience> =
            card.skills().iter().map(marks::audience).filter(|who| *who != Audience::Anyone).collect();
        let of_skills = hidden
            .iter()
            .flat_map(|who| if let Audience::SignedIn(scopes) = who { scopes.as_slice() } else { &[] });
        let of_overlays = config.overlays.iter().flat_map(|overlay| overlay.required_scopes.iter().cloned());
        let keys = card.security.schemes.iter().filter(|scheme| scheme.kind == Kind::ApiKey);
        let endpoints = Endpoints::new(&card.interfaces, config, "");
        let policy = Policy {
            whole: previous.filter(|_| is_same).map_or(edition, |head| head.policy.whole),
            extended: config.extended,
            had_key: previous.is_some_and(|head| head.policy.had_key),
            versions: config.protocol_versions.clone(),
            answering: endpoints.answering,
            targets: endpoints.targets,
            key_places: keys
                .map(|key| (string(&key.body["in"]).into(), string(&key.body["name"]).into()))
                .collect(),
            scopes: of_skills.map(|scope| scope.to_string()).chain(of_overlays).collect(),
            issuers: config.issuers.clone(),
            provider: config.provider.clone(),
        };
        Self {
            revision,
            updated: now,
            name: json::excerpt(string(&card.body["name"])),
            served: config.served,
            skills: card.skills().len(),
            hidden_skills: hidden.len(),
            public: previous
                .filter(|head| head.public_digest == public_digest)
                .map_or(edition, |head| head.public),
            public_digest,
            policy,
        }
    }
}

/// Who made a revision, when, and what it changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub author: String,
    pub via: Option<String>,
    pub time: u64,
    pub changes: Vec<String>,
}

const MAX_CHANGES: usize = 20;

pub(super) fn changes(old: Option<&Content>, new: &Content) -> Vec<String> {
    let Some(old) = old else { return vec!["created the card".into()] };
    let describe = |prefix: &str, change: json::Change| {
        format!("{} {prefix}{}", change.verb(), json::excerpt(&change.path))
    };
    let of_card = json::diff(&old.card, &new.card).into_iter().map(|change| describe("", change));
    let of_config = json::diff(&json!(old.config), &json!(new.config))
        .into_iter()
        .map(|change| describe("/config", change));
    let mut all: Vec<String> = of_card.chain(of_config).collect();
    if let Some(more) = all.len().checked_sub(MAX_CHANGES).filter(|more| *more > 0) {
        all.splice(MAX_CHANGES.., [format!("and {more} more")]);
    }
    all
}
