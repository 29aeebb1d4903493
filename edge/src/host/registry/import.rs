//! An import takes an export's pages in order, keeps them aside, and applies them all when the last
//! one arrives.

use serde::Serialize;
use serde_json::value::RawValue;
use shared::card::{Content, MAX_SIZE, skill_id};
use shared::json::{self, Value, json};
use shared::lint;

use super::cards::DEMO_ID;
use super::export::Page;
use super::rows::{after, end_of, parse, revision_key};
use super::{Actor, Credential, Entry, Head, Registry, is_card_id};
use crate::host::Problem;
use crate::host::ports::{Store, World};
use crate::host::wire::FORMAT;

/// What an import may do to the cards that are there.
#[derive(Debug, Clone, Copy)]
pub struct Leave {
    pub overwrite: bool,
    pub reveal: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    cards: usize,
    replaced: Vec<String>,
    needs_provider_secret: Vec<String>,
}

fn broken(why: impl std::fmt::Display) -> Problem {
    Problem::new(422, format!("Nothing was imported: {why}."))
}

impl<S: Store, W: World> Registry<S, W> {
    /// `None` while more pages are expected.
    pub fn import(&self, page: &[u8], leave: Leave, actor: &Actor) -> Result<Option<Summary>, Problem> {
        actor.must_own("import")?;
        let page = json::text(page).map_err(broken)?.trim_start_matches('\u{feff}');
        let page: Page = serde_json::from_str(page)
            .map_err(|why| broken(format!("this is no page of an export ({why})")))?;
        if page.format != FORMAT {
            return Err(broken(format!(
                "the export has format {}, and this Cardstock reads {FORMAT}",
                page.format
            )));
        }
        self.command(|| {
            if page.cursor.is_empty() {
                self.remove_all("staged/")?;
            } else if self.get("staged/next")? != Some((page.serial, Some(page.cursor.clone()))) {
                return Err(broken(
                    "this page does not follow the last one; send one export's pages, in order",
                ));
            }
            self.put("staged/next", &(page.serial, &page.next_cursor))?;
            for (key, row) in page.rows {
                let text = checked(&key, &row)
                    .map_err(|why| broken(format!("in the row `{}`, {why}", json::excerpt(&key))))?;
                self.store.put(&format!("staged/{key}"), &text)?;
            }
            page.next_cursor.is_none().then(|| self.apply(leave, actor)).transpose()
        })
    }

    fn apply(&self, leave: Leave, actor: &Actor) -> Result<Summary, Problem> {
        let mut summary = Summary::default();
        self.each_staged("card/", |id, text| {
            self.apply_card(id, parse(id, text)?, leave, actor, &mut summary)
        })?;
        self.each_staged("token/", |id, text| self.restore(&format!("token/{id}"), text))?;
        self.each_staged("gone/", |id, text| {
            let last = self.last_revision(id, None)?.max(parse(id, text)?);
            self.put(&format!("gone/{id}"), &last)
        })?;
        self.remove_all("staged/")?;
        self.note(json!({ "event": "imported", "cards": summary.cards }));
        Ok(summary)
    }

    fn apply_card(
        &self,
        id: &str,
        exported: Head,
        Leave { overwrite, reveal }: Leave,
        actor: &Actor,
        summary: &mut Summary,
    ) -> Result<(), Problem> {
        let clash = |what: String| {
            Problem::new(
                409,
                format!("Nothing was imported: {what}. To replace it, import with `overwrite`."),
            )
        };
        let (present, mut guarded) = (self.head(id)?, None);
        if let Some(head) = &present {
            let is_untouched_demo =
                id == DEMO_ID && self.settings.demo && head.revision == 1 && !head.policy.had_key;
            if !overwrite && !is_untouched_demo {
                return Err(clash(format!("this host has a card `{id}` already")));
            }
            if !is_untouched_demo {
                summary.replaced.push(id.into());
                guarded = (!reveal && head.hidden_skills > 0).then(|| self.current(id, head)).transpose()?;
            }
            self.erase(id, actor)?;
        }
        // Revision numbers are never reused, so an id with a past here carries on from it.
        let offset = self.last_revision(id, None)?;
        for table in ["content", "log"] {
            self.each_staged(&format!("{table}/{id}/"), |number, text| {
                self.store
                    .put(&revision_key(table, id, number.parse::<u64>().map_err(broken)? + offset), text)
            })?;
        }
        self.each_staged(&format!("key/{id}/"), |key, text| self.restore(&format!("key/{id}/{key}"), text))?;

        let revision = exported.revision + offset;
        let mut content = self
            .content_at(id, revision)
            .map_err(|_| broken(format!("the card `{id}` lacks its content")))?;
        if let Some(found) =
            guarded.and_then(|old| lint::reveals(&old.card, &content.card).into_iter().next())
        {
            let skill =
                json::excerpt(&skill_id(content.card.pointer(&found.pointer).unwrap_or(&Value::Null)));
            return Err(Problem::new(
                409,
                format!(
                    "Nothing was imported: `{id}` hides the skill `{skill}`, and in the export it is public. To publish it, import with `reveal`."
                ),
            ));
        }
        if content.config.served && id != DEMO_ID {
            // The place of the first card is taken, as it was on the old host.
            self.is_first_served()?;
        }
        let known =
            [exported.policy.provider, present.and_then(|head| head.policy.provider)].into_iter().flatten();
        if let Some(provider) = &mut content.config.provider {
            provider.secret = known
                .filter(|known| known.url == provider.url)
                .map(|known| known.secret)
                .find(|secret| !secret.is_empty())
                .unwrap_or_default();
        }
        if let Some(moved) =
            self.settle_defaults(id, None, Some(&content.config), actor)?.first().filter(|_| !overwrite)
        {
            return Err(clash(format!(
                "`{id}` claims a hostname that has a default card ({})",
                moved.message
            )));
        }
        let mut head = Head::new(&content, None, false, revision, exported.updated);
        (head.policy.had_key, head.public.modified) = (exported.policy.had_key, exported.public.modified);
        self.set_head(id, None, &head)?;
        summary.cards += 1;
        if content.config.provider.is_some_and(|provider| provider.secret.is_empty()) {
            summary.needs_provider_secret.push(id.into());
        }
        Ok(())
    }

    /// Visits each row of the import under `prefix`, with the rest of its key.
    fn each_staged(
        &self,
        prefix: &str,
        mut visit: impl FnMut(&str, &str) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let prefix = format!("staged/{prefix}");
        let mut from = prefix.clone();
        while let rows @ [.., (last, _)] = &self.store.range(&from, &end_of(&prefix), 8)?[..] {
            rows.iter().try_for_each(|(key, text)| visit(&key[prefix.len()..], text))?;
            from = after(last);
        }
        Ok(())
    }
}

/// The text to store for a row, if the Registry could read it back.
fn checked(key: &str, row: &RawValue) -> Result<String, String> {
    if row.get().len() > 2 * MAX_SIZE {
        return Err("there is more than any card can hold".into());
    }
    let row = json::parse_envelope(row.get().as_bytes()).map_err(|error| error.kind.to_string())?;
    let text = json::to_storable(&row)?;
    let parts: Vec<&str> = key.split('/').collect();
    let is_revision = |number: &str| number.len() == 12 && number.bytes().all(|byte| byte.is_ascii_digit());
    let in_range = |revision: u64| {
        if revision < 10u64.pow(11) { Ok(()) } else { Err("the revision is out of range".into()) }
    };
    match parts[..] {
        _ if !parts.iter().all(|part| is_card_id(part)) => Err("the key is malformed".into()),
        ["card", _] => json::typed::<Head>(row).and_then(|head| in_range(head.revision)),
        ["gone", _] => json::typed(row).and_then(in_range),
        ["content", _, number] if is_revision(number) => json::typed::<Content>(row).map(drop),
        ["log", _, number] if is_revision(number) => json::typed::<Entry>(row).map(drop),
        ["key", _, _] | ["token", _] => json::typed::<Credential>(row).map(drop),
        _ => Err("the key is of no known kind".into()),
    }?;
    Ok(text)
}
