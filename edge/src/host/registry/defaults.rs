//! Which card each hostname's root paths serve.

use serde::{Deserialize, Serialize};
use shared::card::Config;
use shared::lint::{Finding, rules};

use super::rows::revision_key;
use super::{Actor, Entry, Registry};
use crate::host::Problem;
use crate::host::ports::{Store, World};
use crate::host::wire::{Hosts, Slot};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Defaults {
    pub revision: u64,
    pub hosts: Hosts,
    /// Whether some card has been the first one. Deleting the card that holds `*` clears it.
    had_first: bool,
}

impl<S: Store, W: World> Registry<S, W> {
    pub(super) fn defaults(&self) -> Result<Defaults, Problem> {
        Ok(self.get("defaults")?.unwrap_or_default())
    }

    /// True once, for the card that is to get `*`.
    pub(super) fn is_first_served(&self) -> Result<bool, Problem> {
        let defaults = self.defaults()?;
        let is_first = !defaults.had_first && !defaults.hosts.contains_key("*");
        if !defaults.had_first {
            self.put("defaults", &Defaults { had_first: true, ..defaults })?;
        }
        Ok(is_first)
    }

    /// Gives a served card the hostnames that it names. A card that had one of them loses it, in
    /// a new revision. `new` is `None` for a deletion.
    pub(super) fn settle_defaults(
        &self,
        id: &str,
        old: Option<&Config>,
        new: Option<&Config>,
        actor: &Actor,
    ) -> Result<Vec<Finding>, Problem> {
        let [before, claimed] = [old, new].map(|config| {
            config.filter(|config| config.served).map_or(&[][..], |config| &config.default_for)
        });
        if before == claimed {
            return Ok(vec![]);
        }
        let (mut defaults, mut findings) = (self.defaults()?, Vec::new());
        defaults.had_first &= new.is_some() || !before.contains(&"*".into());
        defaults.hosts.retain(|_, holder| holder != id);
        for host in claimed {
            if let Some(other) = defaults.hosts.insert(host.clone(), id.into()).filter(|other| other != id) {
                actor.must_own(&format!("take `{host}` from the card `{other}`"))?;
                let head = self.existing(&other)?;
                let old = self.current(&other, &head)?;
                let mut content = old.clone();
                content.config.default_for.retain(|name| name != host);
                // A program takes a card whose last revision it made to be all its own work.
                let last: Option<Entry> = self.get(&revision_key("log", &other, head.revision))?;
                let via = last.and_then(|last| last.via).filter(|via| Some(via) == actor.via.as_ref());
                self.add_revision(&other, Some((&head, &old)), &content, &actor.via(via.as_deref()))?;
                let message = format!("`{other}` was the default card for `{host}`; now this one is.");
                findings.push(Finding::new(&rules::DEFAULT_MOVED, "/config/default_for", message));
            }
        }
        defaults.revision += 1;
        self.put("defaults", &defaults)?;
        self.queue(Slot::Defaults, defaults.revision, 0)?;
        self.changed.borrow_mut().push((Slot::DEFAULTS_ID.into(), defaults.revision));
        Ok(findings)
    }
}
