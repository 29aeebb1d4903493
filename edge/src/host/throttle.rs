//! Counts each client's failures, so that a flood gets 429s and never reaches the Registry.

use std::cell::RefCell;

use shared::protocol::{Code, Error};

use super::bounded::Bounded;

pub const WINDOW_SECONDS: u64 = 10;
/// For each client address and kind of failure, in each isolate.
pub const MAX_FAILURES: u32 = 200;

/// Each has its own count, so that a flood of one kind does not shut out good callers of another.
#[derive(Debug, Clone, Copy)]
pub enum Miss {
    Card,
    /// A credential that was refused without asking anyone.
    BadCredential,
    /// A well-formed key that the Registry does not know.
    UnknownKey,
    UnknownToken,
}

pub struct Throttle(RefCell<Bounded<(u64, u32)>>);

impl Default for Throttle {
    fn default() -> Self {
        Self(RefCell::new(Bounded::new(1024 * 1024)))
    }
}

impl Throttle {
    /// Counts an attempt as failed before its outcome is known, so that a burst is bounded too.
    pub fn charge(&self, client: &str, miss: Miss, now: u64) -> Result<(), Error> {
        let (key, mut counts) = (format!("{miss:?} {client}"), self.0.borrow_mut());
        match counts.get(&key).filter(|(since, _)| now.abs_diff(*since) < WINDOW_SECONDS * 1000) {
            Some((_, MAX_FAILURES..)) => {
                let message = format!(
                    "More than {MAX_FAILURES} failed requests in {WINDOW_SECONDS} s; wait, then try again."
                );
                return Err(Code::TooManyRequests.with(message));
            }
            Some((_, count)) => *count += 1,
            None => counts.put(key, (now, 1), 0),
        }
        Ok(())
    }

    pub fn refund(&self, client: &str, miss: Miss) {
        if let Some((_, count)) = self.0.borrow_mut().get(&format!("{miss:?} {client}")) {
            *count = count.saturating_sub(1);
        }
    }
}
