//! Finding, saving and deleting cards.

use shared::card::edit::Edit;
use shared::card::{Content, template};
use shared::json::{self, Map, Value, excerpt, json};
use shared::lint::{self, Admitted};

use super::revisions::changes;
use super::{Actor, Head, Record, Registry};
use crate::host::Problem;
use crate::host::ports::{Store, World};
use crate::host::wire::Slot;

pub const DEMO_ID: &str = "demo";

/// What a save takes to be stored already.
#[derive(Debug, Clone, Copy)]
pub enum Expect {
    NoCard,
    Revision(u64),
    AnyRevision,
}

pub fn is_card_id(id: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    id.len() <= 64 && id.starts_with(|first: char| first.is_ascii_alphanumeric()) && id.bytes().all(is_plain)
}

pub fn check_card_id(id: &str) -> Result<(), Problem> {
    let rule = "up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit";
    let refusal = || Problem::new(400, format!("`{}` cannot be a card's id, which is {rule}.", excerpt(id)));
    is_card_id(id).then_some(()).ok_or_else(refusal)
}

impl<S: Store, W: World> Registry<S, W> {
    pub fn head(&self, id: &str) -> Result<Option<Head>, Problem> {
        self.get(&format!("card/{id}"))
    }

    pub(super) fn existing(&self, id: &str) -> Result<Head, Problem> {
        self.head(id)?
            .ok_or_else(|| Problem::new(404, format!("There is no card with the id `{}`.", excerpt(id))))
    }

    /// An id that no card has, made from a card's name. The save that follows makes sure of that.
    pub fn free_id(&self, name: &str) -> String {
        json::free_name(&template::card_id(name), |id| matches!(self.head(id), Ok(Some(_))))
    }

    pub fn heads(&self, cursor: &str, limit: usize) -> Result<Vec<(String, Head)>, Problem> {
        self.list("card/", cursor, limit)
    }

    pub(super) fn current(&self, id: &str, head: &Head) -> Result<Content, Problem> {
        let mut content = self.content_at(id, head.revision)?;
        content.config.provider.clone_from(&head.policy.provider);
        Ok(content)
    }

    pub fn content(&self, id: &str) -> Result<Content, Problem> {
        self.current(id, &self.existing(id)?)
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
        check_card_id(id)?;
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
        Ok(json!({ "changes": changes(stored.as_ref().map(|(_, old)| old), &content), "findings": findings }))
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

    pub(super) fn add_demo(&self) -> Result<(), Problem> {
        let card = json::parse(include_str!("demo.json")).map_err(Problem::storage)?;
        let actor = Actor { name: "Cardstock".into(), ..Actor::owner("") };
        self.save(DEMO_ID, Edit::Replace { card, config: Map::new() }, Expect::NoCard, false, &actor)
            .map(drop)
    }
}
