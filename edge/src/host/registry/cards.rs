//! Saving, reading and deleting cards, and their revisions.

use serde::Serialize;
use shared::card::edit::Edit;
use shared::card::{Config, Content};
use shared::face::Site;
use shared::json::{self, Map, Value, excerpt, json};
use shared::lint::{self, Admitted, Finding};
use shared::protocol::CARD_PATH;

use super::head::{self, Entry, Head};
use super::rows::revision_key;
use super::{Actor, Registry};
use crate::host::ports::{Store, World};
use crate::host::wire::Slot;
use crate::host::{Problem, time};

pub(super) const DEMO_ID: &str = "demo";
const KEPT_REVISIONS: u64 = 100;

/// What a save takes to be stored already.
#[derive(Debug, Clone, Copy)]
pub enum Expect {
    NoCard,
    Revision(u64),
    AnyRevision,
}

/// A card as its owner reads it.
#[derive(Debug, Serialize)]
pub struct Record {
    pub id: String,
    pub revision: u64,
    /// The last revision that KV is known to hold whole.
    pub published_revision: u64,
    /// Why KV is behind, while writes to it fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publish_error: Option<String>,
    pub updated_at: String,
    pub card: Value,
    pub config: Config,
    pub findings: Vec<Finding>,
    pub urls: Value,
}

pub fn is_card_id(id: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    id.len() <= 64 && id.starts_with(|first: char| first.is_ascii_alphanumeric()) && id.bytes().all(is_plain)
}

impl<S: Store, W: World> Registry<S, W> {
    pub fn head(&self, id: &str) -> Result<Option<Head>, Problem> {
        self.get(&format!("card/{id}"))
    }

    pub(super) fn existing(&self, id: &str) -> Result<Head, Problem> {
        self.head(id)?
            .ok_or_else(|| Problem::new(404, format!("There is no card with the id `{}`.", excerpt(id))))
    }

    pub fn heads(&self, cursor: &str, limit: usize) -> Result<Vec<(String, Head)>, Problem> {
        self.list("card/", cursor, limit)
    }

    /// The last revision number that this id has had.
    pub(super) fn last_revision(&self, id: &str, head: Option<&Head>) -> Result<u64, Problem> {
        head.map_or_else(|| Ok(self.get(&format!("gone/{id}"))?.unwrap_or(0)), |head| Ok(head.revision))
    }

    /// A past revision, without its provider's secret.
    pub fn content_at(&self, id: &str, revision: u64) -> Result<Content, Problem> {
        let missing = || {
            Problem::new(
                404,
                format!(
                    "The card `{}` has no revision {revision}; its last {KEPT_REVISIONS} are kept.",
                    excerpt(id)
                ),
            )
        };
        self.get(&revision_key("content", id, revision))?.ok_or_else(missing)
    }

    pub(super) fn current(&self, id: &str, head: &Head) -> Result<Content, Problem> {
        let mut content = self.content_at(id, head.revision)?;
        content.config.provider.clone_from(&head.policy.provider);
        Ok(content)
    }

    pub fn content(&self, id: &str) -> Result<(u64, Content), Problem> {
        let head = self.existing(id)?;
        Ok((head.revision, self.current(id, &head)?))
    }

    pub fn record(&self, id: &str, actor: &Actor) -> Result<Record, Problem> {
        let head = self.existing(id)?;
        let content = self.current(id, &head)?;
        let findings = lint::findings_of(&content, &actor.origin);
        self.as_record(id, &head, content, findings, actor)
    }

    fn as_record(
        &self,
        id: &str,
        head: &Head,
        content: Content,
        findings: Vec<Finding>,
        actor: &Actor,
    ) -> Result<Record, Problem> {
        let (published_revision, publish_error) = self.published(id, head)?;
        let base = Site::unsigned(&actor.origin, id).endpoint();
        Ok(Record {
            id: id.into(),
            revision: head.revision,
            published_revision,
            publish_error,
            updated_at: time::rfc3339(head.updated),
            card: content.card,
            config: content.config.redacted(),
            findings,
            urls: json!({ "base": format!("{base}/"), "card": format!("{base}{CARD_PATH}"), "extended": format!("{base}/extendedAgentCard") }),
        })
    }

    /// Everything that can refuse a save, with nothing written.
    fn judge(
        &self,
        id: &str,
        edit: Edit,
        expect: Expect,
        reveal: bool,
        actor: &Actor,
    ) -> Result<(Option<(Head, Content)>, Admitted), Problem> {
        if !is_card_id(id) {
            let rule = "up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit";
            return Err(Problem::new(
                400,
                format!("`{}` cannot be a card's id, which is {rule}.", excerpt(id)),
            ));
        }
        let stored = self
            .expected(id, expect)?
            .map(|head| self.current(id, &head).map(|content| (head, content)))
            .transpose()?;
        let old = stored.as_ref().map(|(_, content)| content);
        let new = edit.apply(old.unwrap_or(&Content::default())).map_err(|why| Problem::new(422, why))?;
        actor.may_change(old, &new)?;
        let admitted =
            lint::admit(old, new, reveal, &actor.origin).map_err(|findings| Problem::refused(&findings))?;
        Ok((stored, admitted))
    }

    /// What a save would change, and find.
    pub fn rehearse(
        &self,
        id: &str,
        edit: Edit,
        expect: Expect,
        reveal: bool,
        actor: &Actor,
    ) -> Result<Value, Problem> {
        let (stored, Admitted { content, findings }) = self.judge(id, edit, expect, reveal, actor)?;
        Ok(
            json!({ "changes": head::changes(stored.as_ref().map(|(_, old)| old), &content), "findings": findings }),
        )
    }

    pub fn save(
        &self,
        id: &str,
        edit: Edit,
        expect: Expect,
        reveal: bool,
        actor: &Actor,
    ) -> Result<Record, Problem> {
        let names_hosts = matches!(&edit, Edit::Replace { config, .. } | Edit::Update { config, .. } if config.contains_key("default_for"));
        let (stored, Admitted { mut content, mut findings }) = self.judge(id, edit, expect, reveal, actor)?;
        let (head, old) = stored.unzip();
        self.command(|| {
            let starts_serving = content.config.served && !old.as_ref().is_some_and(|old| old.config.served);
            if starts_serving
                && id != DEMO_ID
                && self.is_first_served()?
                && !names_hosts
                && content.config.default_for.is_empty()
            {
                content.config.default_for.push("*".into());
            }
            findings.extend(self.settle_defaults(
                id,
                old.as_ref().map(|old| &old.config),
                Some(&content.config),
                actor,
            )?);
            let head = self.add_revision(id, head.as_ref().zip(old.as_ref()), &content, actor)?;
            self.as_record(id, &head, content, findings, actor)
        })
    }

    fn expected(&self, id: &str, expect: Expect) -> Result<Option<Head>, Problem> {
        let conflict = |revision: Option<u64>, detail| {
            Err(Problem { extra: json!({ "revision": revision }), ..Problem::new(409, detail) })
        };
        match (expect, self.head(id)?) {
            (Expect::AnyRevision, None) => self.existing(id).map(Some),
            (Expect::NoCard, Some(Head { revision, .. })) => conflict(
                Some(revision),
                format!("The card `{id}` exists; to replace it, send its `expected_revision`, {revision}."),
            ),
            (Expect::Revision(wanted), Some(Head { revision, .. })) if wanted != revision => conflict(
                Some(revision),
                format!(
                    "`expected_revision` is {wanted}, but the card is at revision {revision}; read it again."
                ),
            ),
            (Expect::Revision(wanted @ 1..), None) => {
                conflict(None, format!("`expected_revision` is {wanted}, but there is no card `{id}`."))
            }
            (_, head) => Ok(head),
        }
    }

    pub(super) fn add_revision(
        &self,
        id: &str,
        old: Option<(&Head, &Content)>,
        content: &Content,
        actor: &Actor,
    ) -> Result<Head, Problem> {
        let (previous, old) = old.unzip();
        let (revision, now) = (self.last_revision(id, previous)? + 1, self.world.now());
        let head = Head::new(content, previous, old == Some(content), revision, now);
        let stored = json::to_storable(&Stored {
            card: &content.card,
            config: content.config.redacted(),
            signed_over: &content.signed_over,
        });
        self.store
            .put(&revision_key("content", id, revision), &stored.map_err(|why| Problem::new(422, why))?)?;
        self.put(
            &revision_key("log", id, revision),
            &Entry {
                author: actor.name.clone(),
                via: actor.via.clone(),
                time: now,
                changes: head::changes(old, content),
            },
        )?;
        if let Some(dropped) = revision.checked_sub(KEPT_REVISIONS) {
            ["content", "log"].iter().try_for_each(|table| self.remove(&revision_key(table, id, dropped)))?;
        }
        self.set_head(id, previous, &head)?;
        self.note(json!({ "event": "card_saved", "card": id, "revision": revision, "author": actor.name }));
        Ok(head)
    }

    /// Stores a head, and queues whichever of its KV values changed.
    pub(super) fn set_head(&self, id: &str, previous: Option<&Head>, head: &Head) -> Result<(), Problem> {
        self.put(&format!("card/{id}"), head)?;
        self.changed.borrow_mut().push((id.into(), head.public.revision));
        let published = previous.map_or(0, |head| head.revision);
        let is_in_kv = head.served || previous.is_some_and(|head| head.served);
        for (slot, edition) in
            [(Slot::Public(id.into()), head.public), (Slot::Whole(id.into()), head.policy.whole)]
        {
            if is_in_kv && edition.revision > published {
                self.queue(slot, edition.revision, published)?;
            }
        }
        Ok(())
    }

    pub fn delete(&self, id: &str, actor: &Actor) -> Result<(), Problem> {
        actor.must_own("delete cards")?;
        self.command(|| self.erase(id, actor))
    }

    /// The deletion takes a revision number, so that every value in KV is older than it.
    pub(super) fn erase(&self, id: &str, actor: &Actor) -> Result<(), Problem> {
        let head = self.existing(id)?;
        let revision = head.revision + 1;
        self.settle_defaults(id, Some(&self.current(id, &head)?.config), None, actor)?;
        self.remove(&format!("card/{id}"))?;
        ["content", "log", "key"].iter().try_for_each(|table| self.remove_all(&format!("{table}/{id}/")))?;
        self.put(&format!("gone/{id}"), &revision)?;
        [Slot::Public(id.into()), Slot::Whole(id.into())]
            .into_iter()
            .try_for_each(|slot| self.queue(slot, revision, 0))?;
        self.changed.borrow_mut().push((id.into(), revision));
        self.note(json!({ "event": "card_deleted", "card": id, "author": actor.name }));
        Ok(())
    }

    /// Newest first.
    pub fn revisions(&self, id: &str) -> Result<Vec<Value>, Problem> {
        self.existing(id)?;
        let entries =
            self.list::<Entry>(&format!("log/{id}/"), "", KEPT_REVISIONS as usize)?.into_iter().rev();
        let show = |(number, entry): (String, Entry)| json!({ "revision": number.parse::<u64>().ok(), "author": entry.author, "via": entry.via, "time": time::rfc3339(entry.time), "changes": entry.changes });
        Ok(entries.map(show).collect())
    }

    /// Brings back a revision's card and overlays as a new revision. Who may call, and where calls
    /// go, stay as they are: an old issuer or provider must not come back unnoticed.
    pub fn roll_back(
        &self,
        id: &str,
        revision: u64,
        expect: Expect,
        reveal: bool,
        actor: &Actor,
    ) -> Result<Record, Problem> {
        self.existing(id)?;
        let Content { card, config, .. } = self.content_at(id, revision)?;
        let mut config = config.to_map();
        config.retain(|name, _| name == "overlays" || name == shared::card::config::CAPABILITY);
        self.save(id, Edit::Replace { card, config }, expect, reveal, actor)
    }

    pub(super) fn add_demo(&self) -> Result<(), Problem> {
        let card = json::parse(include_str!("demo.json")).map_err(Problem::storage)?;
        let actor = Actor { name: "Cardstock".into(), ..Actor::owner("") };
        self.save(DEMO_ID, Edit::Replace { card, config: Map::new() }, Expect::NoCard, false, &actor)
            .map(drop)
    }
}

/// A `Content` by reference.
#[derive(Serialize)]
struct Stored<'a> {
    card: &'a Value,
    config: Config,
    signed_over: &'a Option<String>,
}
