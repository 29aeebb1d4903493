//! The only writer. Each command is one transaction with no `await` in it, so commands never
//! interleave. The rows are:
//!
//! | Key | Value |
//! |---|---|
//! | `meta` | the format version |
//! | `card/{id}` | [`Head`] |
//! | `content/{id}/{revision}` | a `Content`, without its provider's secret |
//! | `log/{id}/{revision}` | [`Entry`] |
//! | `gone/{id}` | the last revision of a deleted card |
//! | `key/{id}/{key id}`, `token/{token id}` | [`Credential`] |
//! | `altered/key/..`, `altered/token/..` | what became of a credential; null if it was revoked |
//! | `defaults` | each hostname's default card |
//! | `outbox/{KV key}` | a write that KV still lacks |
//! | `staged/..` | an import that is still arriving |

mod cards;
mod credentials;
mod defaults;
mod export;
mod head;
mod import;
mod publish;
mod record;
mod revisions;
mod roles;
mod rows;
mod schedule;

pub use cards::{DEMO_ID, Expect, check_card_id, is_card_id};
pub use credentials::{Credential, NewKey};
pub use head::Head;
pub use import::Leave;
pub use record::Record;
pub use revisions::Entry;
pub use roles::Actor;

use std::cell::{Cell, RefCell};

use serde::{Deserialize, Serialize};
use shared::json::Value;

use super::ports::{Store, World};
use super::wire::FORMAT;
use super::{Problem, Settings};

pub struct Registry<S, W> {
    store: S,
    pub world: W,
    pub settings: Settings,
    /// What the current command changed, for the isolate that sent it, and for the log.
    changed: RefCell<Vec<(String, u64)>>,
    events: RefCell<Vec<Value>>,
    /// Differs after every command, so that an export can tell whether its pages agree.
    serial: Cell<u64>,
    schedule: RefCell<schedule::Schedule>,
}

#[derive(Serialize, Deserialize)]
struct Meta {
    format: u32,
    #[serde(default)]
    had_demo: bool,
}

impl<S: Store, W: World> Registry<S, W> {
    pub fn open(store: S, world: W, settings: Settings) -> Result<Self, Problem> {
        let serial =
            Cell::new(world.random()[..6].iter().fold(0, |number, byte| number << 8 | u64::from(*byte)));
        let registry = Self {
            store,
            world,
            settings,
            serial,
            changed: RefCell::default(),
            events: RefCell::default(),
            schedule: RefCell::default(),
        };
        let meta = registry.get::<Meta>("meta")?;
        if let Some(Meta { format, .. }) = meta.as_ref().filter(|meta| meta.format != FORMAT) {
            return Err(Problem::new(
                503,
                format!(
                    "The stored data has format {format}, and this Cardstock reads {FORMAT}; deploy a newer one."
                ),
            ));
        }
        let wants_demo = registry.settings.demo && !meta.as_ref().is_some_and(|meta| meta.had_demo);
        if meta.is_none() || wants_demo {
            registry.put("meta", &Meta { format: FORMAT, had_demo: wants_demo })?;
        }
        if wants_demo && registry.head(DEMO_ID)?.is_none() {
            registry.add_demo()?;
        }
        Ok(registry)
    }

    /// The cards changed since this was last called, each with the revision of its public face.
    pub fn take_changes(&self) -> Vec<(String, u64)> {
        self.changed.take()
    }

    fn command<T>(&self, work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
        let earlier = self.changed.borrow().len();
        let outcome = self.store.atomically(work);
        let events = self.events.take();
        if outcome.is_ok() {
            self.serial.set(self.serial.get() + 1);
            events.into_iter().for_each(|event| self.world.log(event));
        } else {
            self.changed.borrow_mut().truncate(earlier);
        }
        outcome
    }

    /// Logs `event` once the command has succeeded.
    fn note(&self, event: Value) {
        self.events.borrow_mut().push(event);
    }
}
