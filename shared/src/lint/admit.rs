//! Decides whether an edit may be stored: refused whole, or accepted with findings.

use std::collections::HashSet;

use super::{Context, Finding, check, rules};
use crate::card::marks::{self, Audience};
use crate::card::{Content, Version, repair, shape, skill_id};
use crate::face::{PublicCard, Site};
use crate::json::{self, Node, Value, excerpt, string};
use crate::sign::covered_digest;

pub struct Admitted {
    pub content: Content,
    pub findings: Vec<Finding>,
}

/// `source` is the host's own origin. A refusal gives every finding, the refusing ones first.
pub fn admit(
    old: Option<&Content>,
    mut new: Content,
    reveal: bool,
    source: &str,
) -> Result<Admitted, Vec<Finding>> {
    let mut findings = check(&new.card, Context { source: Some(source), config: Some(&new.config) });
    let refused = |findings: &[Finding]| findings.iter().any(|finding| finding.rule.refuses());
    if let Some(old) = old.filter(|_| !reveal && !refused(&findings)) {
        findings.extend(reveals(&old.card, &new.card));
    }
    if refused(&findings) {
        findings.sort_by_key(|finding| !finding.rule.refuses());
        return Err(findings);
    }

    let signatures = &new.card["signatures"];
    if json::is_empty(signatures) {
        new.signed_over = None;
    } else {
        if old.is_none_or(|old| old.card["signatures"] != *signatures) {
            let is_jws = !findings.iter().any(|finding| *finding.rule == rules::SIGNATURE_NOT_JWS);
            new.signed_over = is_jws.then(|| covered_digest(&new.card));
        }
    }
    findings.extend(signatures_left_out(&new));
    Ok(Admitted { content: new, findings })
}

/// The findings of a stored card.
pub fn findings_of(content: &Content, source: &str) -> Vec<Finding> {
    let mut findings = check(&content.card, Context { source: Some(source), config: Some(&content.config) });
    findings.extend(signatures_left_out(content));
    findings
}

fn signatures_left_out(content: &Content) -> Option<Finding> {
    let served = || PublicCard::of(content).render(Version::V1, &Site::unsigned("", ""));
    let message = "The served card differs from the one that was signed, so these signatures are left out; remove them.";
    (!json::is_empty(&content.card["signatures"]) && served()["signatures"].is_null())
        .then(|| Finding::new(&rules::SIGNATURE_LEFT_OUT, "/signatures", message.into()))
}

/// The skills that `old` hides and `new` shows to anyone. A skill whose id changed is known by its
/// name or its description.
pub fn reveals(old: &Value, new: &Value) -> Vec<Finding> {
    let [old, new] = [old, new].map(|card| {
        let skills = json::json!({ "skills": Node::root(card).get("skills").value });
        repair::repaired(skills, shape::CARD)
    });
    let is_public = |skill: &&Value| marks::audience(skill) == Audience::Anyone;
    let (public, hidden): (Vec<&Value>, Vec<&Value>) =
        json::items(&old["skills"]).iter().partition(is_public);
    let texts = |skills: &[&Value]| -> HashSet<String> {
        skills
            .iter()
            .flat_map(|skill| ["name", "description"].map(|name| string(&skill[name]).to_owned()))
            .collect()
    };
    let hidden_ids: HashSet<String> = hidden.iter().map(|skill| skill_id(skill)).collect();
    let new_ids: HashSet<String> = json::items(&new["skills"]).iter().map(skill_id).collect();
    let gone: Vec<&Value> = hidden.into_iter().filter(|skill| !new_ids.contains(&skill_id(skill))).collect();
    let secret_texts = if gone.is_empty() { HashSet::new() } else { &texts(&gone) - &texts(&public) };

    let was_hidden = |skill: &Value| {
        hidden_ids.contains(&skill_id(skill))
            || texts(&[skill]).iter().any(|text| !text.is_empty() && secret_texts.contains(text))
    };
    let revealed = Node::root(&new)
        .get("skills")
        .items()
        .filter(|skill| is_public(&skill.value) && was_hidden(skill.value));
    let finding = |skill: Node| {
        let message = format!(
            "This would make the hidden skill `{}` public. To do that, send `reveal: true`.",
            excerpt(&skill_id(skill.value))
        );
        Finding::new(&rules::REVEALS_HIDDEN_SKILL, &skill.pointer, message)
    };
    revealed.map(finding).collect()
}
