//! One isolate's memory, and how it finds a card: memory, then KV, then the Registry.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use shared::card::{Content, Version};
use shared::face::{Caller, ExtendedCard, PublicCard, Site};
use shared::json::{Value, json};
use shared::protocol::http::Response;
use shared::protocol::{Code, Error};

use super::Settings;
use super::bounded::Bounded;
use super::gate::Gate;
use super::leases::{Held, Leases, Stamp};
use super::ports::{Edge, Incoming};
use super::throttle::{Miss, Throttle};
use super::wire::{self, Answer, Call, Edition, FORMAT, Hosts, Policy, Slot};

const MIB: usize = 1024 * 1024;

pub struct Isolate<E: Edge> {
    pub edge: E,
    pub settings: Settings,
    pub throttle: Throttle,
    pub(super) gate: Gate,
    editions: Leases<Edition>,
    hosts: Leases<Rc<Hosts>>,
    finished: RefCell<Bounded<Rc<Finished<E>>>>,
    /// For each card written through this isolate: which write was its last, and the revision of
    /// its public face then.
    written: RefCell<Bounded<(u64, u64)>>,
    writes: Cell<u64>,
}

/// A response that is rendered, signed and ready to send again.
pub struct Finished<E: Edge> {
    revision: u64,
    /// The same response as a 304, for the public card.
    pub unchanged: Response,
    pub prepared: E::Prepared,
}

/// Everything besides its content that shapes a served card.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub id: &'a str,
    pub origin: &'a str,
    pub version: Version,
}

impl View<'_> {
    /// The revision is no part of it, so that a new one takes the place of the old.
    fn key(&self, face: &str, rest: &str) -> String {
        [face, self.id, self.version.as_str(), self.origin, rest].join(" ")
    }
}

pub fn client(request: &impl Incoming) -> String {
    request.header("cf-connecting-ip").unwrap_or_default()
}

pub fn no_card(id: &str) -> Error {
    Code::NotFound.with(format!("No card is served with the id `{}`.", shared::json::excerpt(id)))
}

impl<E: Edge> Isolate<E> {
    pub fn new(edge: E, settings: Settings) -> Self {
        Self {
            edge,
            settings,
            throttle: Throttle::default(),
            gate: Gate::default(),
            editions: Leases::new(3 * MIB),
            hosts: Leases::new(4 * MIB),
            finished: RefCell::new(Bounded::new(16 * MIB)),
            written: RefCell::new(Bounded::new(3 * MIB)),
            writes: Cell::new(0),
        }
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp { time: self.edge.now(), writes: self.writes.get() }
    }

    pub(super) fn last_write(&self, id: &str) -> (u64, u64) {
        self.written.borrow_mut().get(id).copied().unwrap_or_default()
    }

    /// Asks the Registry, and forgets whatever the call changed.
    pub async fn call(&self, call: &Call, body: &[u8]) -> Result<Response, Error> {
        let message = self
            .edge
            .call_registry(wire::frame(call, body))
            .await
            .map_err(|cause| self.registry_down(&cause))?;
        let (answer, body) =
            wire::unframe::<Answer>(&message).ok_or_else(|| self.registry_down("unreadable answer"))?;
        for (id, revision) in answer.changed {
            self.writes.set(self.writes.get() + 1);
            let floor = revision.max(self.last_write(&id).1);
            self.written.borrow_mut().put(id, (self.writes.get(), floor), 0);
        }
        Ok(Response { body: body.into(), ..answer.response })
    }

    /// The body of the answer to a question; `None` if there is no such thing.
    pub(super) async fn ask(&self, question: &Call) -> Result<Option<Vec<u8>>, Error> {
        let answer = self.call(question, &[]).await?;
        match answer.status {
            200 => Ok(Some(answer.body)),
            404 => Ok(None),
            _ => Err(self.registry_down(shared::json::string(&answer.value()["detail"]))),
        }
    }

    pub(super) fn registry_down(&self, cause: &str) -> Error {
        self.edge.log(json!({ "event": "registry_failed", "cause": cause }));
        Code::Unavailable.with("The host's Registry did not answer; try again.")
    }

    /// A value of at least revision `floor`. Asking the Registry is charged to a `stranger`, until
    /// it turns out that the value exists.
    async fn read(
        &self,
        slot: Slot,
        floor: u64,
        stranger: Option<&E::Request>,
    ) -> Result<Option<(Edition, Vec<u8>)>, Error> {
        let open = |value: Option<Vec<u8>>| {
            let value = value?;
            let (edition, body) = wire::unframe::<Edition>(&value)?;
            (edition.format == FORMAT).then(|| (edition, body.to_vec()))
        };
        let stored = open(self.edge.kv_get(&slot.key()).await.unwrap_or_default());
        if let Some(value) = stored.filter(|(edition, _)| edition.revision >= floor) {
            return Ok(Some(value));
        }
        let client = stranger.map(client);
        client.iter().try_for_each(|client| self.throttle.charge(client, Miss::Card, self.edge.now()))?;
        let value = open(self.ask(&Call::Read(slot)).await?);
        client.iter().filter(|_| value.is_some()).for_each(|client| self.throttle.refund(client, Miss::Card));
        Ok(value)
    }

    pub async fn default_card(&self, hostname: &str) -> Result<Option<String>, Error> {
        let (asked, (last_write, floor)) = (self.stamp(), self.last_write(Slot::DEFAULTS_ID));
        let hosts = match self.hosts.get("", asked.time, last_write) {
            Held::Fresh(hosts) => hosts,
            Held::Stale | Held::Unknown => {
                let (_, body) = self.read(Slot::Defaults, floor, None).await?.unzip();
                let hosts = body.as_ref().and_then(|body| serde_json::from_slice(body).ok());
                self.hosts.put("", hosts.clone(), body.map_or(0, |body| body.len()), asked);
                hosts
            }
        };
        Ok(hosts.and_then(|hosts| hosts.get(hostname).or_else(|| hosts.get("*")).cloned()))
    }

    /// The current edition of a public card, with its content if that had to be read.
    pub(super) async fn edition(
        &self,
        id: &str,
        request: &E::Request,
    ) -> Result<(Edition, Option<Vec<u8>>), Error> {
        match self.editions.get(id, self.edge.now(), self.last_write(id).0) {
            Held::Fresh(edition) => Ok((edition.ok_or_else(|| no_card(id))?, None)),
            held => {
                let (edition, body) =
                    self.read_public(id, matches!(held, Held::Unknown).then_some(request)).await?;
                Ok((edition, Some(body)))
            }
        }
    }

    async fn read_public(
        &self,
        id: &str,
        stranger: Option<&E::Request>,
    ) -> Result<(Edition, Vec<u8>), Error> {
        let asked = self.stamp();
        let value = self.read(Slot::Public(id.into()), self.last_write(id).1, stranger).await?;
        self.editions.put(id, value.as_ref().map(|(edition, _)| *edition), 0, asked);
        value.ok_or_else(|| no_card(id))
    }

    /// `respond` turns the document into a response, once for each edition and view.
    pub async fn public_card(
        &self,
        view: View<'_>,
        request: &E::Request,
        respond: impl FnOnce(&Value, Edition, u32) -> Response,
    ) -> Result<Rc<Finished<E>>, Error> {
        let (edition, body) = self.edition(view.id, request).await?;
        if let Some(finished) = self.recall(&view.key("public", ""), edition.revision) {
            return Ok(finished);
        }
        let (edition, body) = match body {
            Some(body) => (edition, body),
            None => self.read_public(view.id, None).await?,
        };
        self.finish(view.key("public", ""), edition.revision, || {
            let card: PublicCard =
                serde_json::from_slice(&body).map_err(|_| self.registry_down("unreadable card"))?;
            let max_age = card.max_age();
            Ok(respond(&card.render(view.version, &self.site(view)?), edition, max_age))
        })
    }

    /// The stored card as `caller` sees it. Callers whose scopes unlock the same things share one
    /// response. `envelope` tells apart the ways in which `respond` may wrap it.
    pub async fn extended_card(
        &self,
        view: View<'_>,
        policy: &Policy,
        caller: &Caller,
        envelope: &str,
        respond: impl FnOnce(&Value) -> Response,
    ) -> Result<Rc<Finished<E>>, Error> {
        let key = |revision| {
            // The policy says which scopes matter only for its own revision.
            let matters =
                |scope: &&String| revision != policy.whole.revision || policy.scopes.contains(*scope);
            caller
                .scopes()
                .iter()
                .filter(matters)
                .fold(view.key("extended", envelope), |key, scope| key + " " + scope)
        };
        if let Some(finished) = self.recall(&key(policy.whole.revision), policy.whole.revision) {
            return Ok(finished);
        }
        let value = self.read(Slot::Whole(view.id.into()), policy.whole.revision, None).await?;
        let (edition, body) = value
            .filter(|(edition, _)| edition.created == policy.whole.created)
            .ok_or_else(|| no_card(view.id))?;
        self.finish(key(edition.revision), edition.revision, || {
            let content: Content =
                serde_json::from_slice(&body).map_err(|_| self.registry_down("unreadable card"))?;
            Ok(respond(&ExtendedCard::of(&content, caller).render(view.version, &self.site(view)?)))
        })
    }

    /// A card that the provider chose, which is as finished as a stored one once it has been seen.
    pub fn provided_card(
        &self,
        view: View<'_>,
        policy: &Policy,
        card: Value,
        envelope: &str,
        respond: impl FnOnce(&Value) -> Response,
    ) -> Result<Rc<Finished<E>>, Error> {
        let rest = [envelope, &shared::sign::digest(card.to_string())].join(" ");
        self.finish(view.key("provided", &rest), policy.whole.revision, || {
            Ok(respond(
                &super::gate::provider::admitted(card, policy)?.render(view.version, &self.site(view)?),
            ))
        })
    }

    fn site<'a>(&'a self, view: View<'a>) -> Result<Site<'a>, Error> {
        let keys = self.settings.signing_keys.as_ref().map_err(|fault| Code::Internal.with(fault))?;
        Ok(Site { origin: view.origin, id: view.id, keys: keys.as_ref() })
    }

    fn recall(&self, key: &str, revision: u64) -> Option<Rc<Finished<E>>> {
        self.finished.borrow_mut().get(key).filter(|finished| finished.revision == revision).cloned()
    }

    /// Looks once more before it renders, since another request may have got there first.
    fn finish(
        &self,
        key: String,
        revision: u64,
        render: impl FnOnce() -> Result<Response, Error>,
    ) -> Result<Rc<Finished<E>>, Error> {
        if let Some(finished) = self.recall(&key, revision) {
            return Ok(finished);
        }
        let response = render()?;
        let size = response.body.len() + 2048;
        let unchanged = Response { status: 304, headers: response.headers.clone(), body: vec![] };
        let finished = Rc::new(Finished { revision, unchanged, prepared: self.edge.prepare(response) });
        self.finished.borrow_mut().put(key, finished.clone(), size);
        Ok(finished)
    }
}
