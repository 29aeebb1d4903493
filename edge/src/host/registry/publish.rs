//! Copies cards to KV. Commands only queue the work; the alarm does it, at most once a second,
//! which is all that KV allows for one key.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use shared::card::Content;
use shared::face::PublicCard;
use shared::json::{Value, json};

use super::rows::{parse, revision_key};
use super::{Head, Registry};
use crate::host::Problem;
use crate::host::ports::{Store, World};
use crate::host::wire::{self, Edition, FORMAT, Slot};

const PAUSE: u64 = 1_000;
const LONGEST_PAUSE: u64 = 600_000;
/// A job makes up to two of the 1,000 KV calls that one alarm may.
const BATCH: usize = 200;
/// An alarm that is this late counts as lost.
const LATE: u64 = 5_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Job {
    slot: Slot,
    /// The revision that asked for it.
    revision: u64,
    /// The card's last revision for which KV's value is right.
    published: u64,
    due: u64,
    failures: u32,
    error: Option<String>,
    /// Whether the stale value has been deleted since `revision`.
    cleared: bool,
}

/// Kept in memory, so after a restart the outbox is looked at again.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Alarm {
    /// `None` until it is known when the next job is due, and `u64::MAX` if there is none.
    due: Option<u64>,
    set_for: Option<u64>,
}

fn job_key(slot: &Slot) -> String {
    format!("outbox/{}", slot.key())
}

impl<S: Store, W: World> Registry<S, W> {
    pub(super) fn queue(&self, slot: Slot, revision: u64, published: u64) -> Result<(), Problem> {
        let (key, due) = (job_key(&slot), self.world.now());
        let fresh = Job { slot, revision, published, due, failures: 0, error: None, cleared: false };
        let job = match self.get::<Job>(&key)? {
            Some(old) => Job {
                published: old.published.min(published),
                failures: old.failures,
                error: old.error,
                ..fresh
            },
            None => fresh,
        };
        self.alarm.set(Alarm { due: Some(due), ..self.alarm.get() });
        self.put(&key, &job)
    }

    /// The time for which the alarm must now be set, if it must. Ask after every call and alarm.
    pub fn next_alarm(&self) -> Option<u64> {
        let (alarm, now) = (self.alarm.get(), self.world.now());
        let due = alarm.due.unwrap_or_else(|| {
            self.jobs().map_or(now, |jobs| jobs.iter().map(|job| job.due).min().unwrap_or(u64::MAX))
        });
        let wanted = due.max(now + PAUSE);
        let is_covered =
            due == u64::MAX || alarm.set_for.is_some_and(|time| time <= wanted && now < time + LATE);
        self.alarm
            .set(Alarm { due: Some(due), set_for: if is_covered { alarm.set_for } else { Some(wanted) } });
        (!is_covered).then_some(wanted)
    }

    fn jobs(&self) -> Result<Vec<Job>, Problem> {
        Ok(self.list("outbox/", "", i32::MAX as usize)?.into_iter().map(|(_, job)| job).collect())
    }

    /// The alarm's work. New edits go first, so that a backlog cannot keep a hidden skill public.
    pub async fn publish(&self) {
        let mut jobs = self.jobs().unwrap_or_default();
        jobs.retain(|job| job.due <= self.world.now());
        jobs.sort_by_key(|job| (job.cleared, Reverse(job.due)));
        for job in jobs.into_iter().take(BATCH) {
            if let Err(problem) = self.run(&job.slot).await {
                self.world.log(
                    json!({ "event": "publish_failed", "key": job.slot.key(), "cause": problem.detail }),
                );
            }
        }
        self.alarm.set(Alarm::default());
    }

    /// Other commands run during each `await`, so the job is read again afterwards.
    async fn run(&self, slot: &Slot) -> Result<(), Problem> {
        let (key, kv_key) = (job_key(slot), slot.key());
        let Some(started) = self.get::<Job>(&key)? else { return Ok(()) };
        let outcome = self.world.kv_put(&kv_key, self.value(slot)?.as_deref()).await;
        // With no value in KV, reads fall to the Registry.
        let is_stale = outcome.is_err() && started.failures > 0 && !started.cleared;
        let cleared = is_stale && self.world.kv_put(&kv_key, None).await.is_ok();

        let Some(mut job) = self.get::<Job>(&key)? else { return Ok(()) };
        let is_current = job.revision == started.revision;
        match outcome {
            Ok(()) => {
                self.world.log(json!({ "event": "published", "key": kv_key, "revision": started.revision }));
                if is_current {
                    return self.remove(&key);
                }
                (job.published, job.failures, job.error) = (started.revision, 0, None);
            }
            Err(cause) => {
                self.world.log(json!({ "event": "publish_failed", "key": kv_key, "cause": cause }));
                (job.failures, job.error) = (job.failures + 1, Some(cause));
                if is_current {
                    job.cleared |= cleared;
                    let longest = if job.cleared { LONGEST_PAUSE } else { 10 * PAUSE };
                    job.due = self.world.now() + (PAUSE << (job.failures - 1).min(10)).min(longest);
                }
            }
        }
        self.put(&key, &job)
    }

    /// What KV should hold in `slot`.
    pub fn value(&self, slot: &Slot) -> Result<Option<Vec<u8>>, Problem> {
        let (Slot::Public(id) | Slot::Whole(id)) = slot else {
            let defaults = self.defaults()?;
            let edition = Edition { format: FORMAT, revision: defaults.revision, modified: 0, created: 0 };
            return Ok(Some(wire::frame(&edition, json!(defaults.hosts).to_string().as_bytes())));
        };
        let Some(head) = self.head(id)?.filter(|head| head.served) else { return Ok(None) };
        let key = revision_key("content", id, head.revision);
        let text = self.text(&key)?.unwrap_or_default();
        Ok(Some(match slot {
            Slot::Public(_) => {
                let public = PublicCard::of(&parse::<Content>(&key, &text)?);
                wire::frame(&head.public, &serde_json::to_vec(&public).map_err(Problem::storage)?)
            }
            _ => wire::frame(&head.policy.whole, text.as_bytes()),
        }))
    }

    /// The last revision that KV holds whole, and why a later one is stuck.
    pub fn published(&self, id: &str, head: &Head) -> Result<(u64, Option<String>), Problem> {
        let public = self.get::<Job>(&job_key(&Slot::Public(id.into())))?;
        let jobs: Vec<Job> = public.into_iter().chain(self.get(&job_key(&Slot::Whole(id.into())))?).collect();
        Ok((
            jobs.iter().map(|job| job.published).min().unwrap_or(head.revision),
            jobs.into_iter().find_map(|job| job.error),
        ))
    }

    pub fn backlog(&self) -> Result<Value, Problem> {
        let jobs = self.jobs()?;
        let stuck = jobs.iter().filter(|job| job.error.is_some()).take(20);
        let stuck: Value = stuck
            .map(|job| json!({ "key": job.slot.key(), "failures": job.failures, "error": job.error }))
            .collect();
        Ok(json!({ "pending": jobs.len(), "stuck": stuck }))
    }
}
