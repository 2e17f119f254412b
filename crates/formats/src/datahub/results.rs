//! Runs and assertions. Each is an entity of its own in DataHub, and evidence on a job or a dataset here.

use foldhash::HashMap;
use model::{Attributes, Basis, Claim, Evidence, EvidenceKind, Outcome, Scope};
use serde_json::Value;

use super::{Change, instant, urn};
use crate::{Options, said, web_link};

pub fn claims(changes: &[Change], options: &Options) -> Vec<Claim> {
    let others: HashMap<(&str, &str), &Value> = changes.iter().map(|it| ((&*it.urn, &*it.aspect), &it.body)).collect();
    let claim = |Change { urn: own, aspect, body, at, .. }: &Change| {
        let (other, result) =
            (|aspect| others.get(&(&**own, aspect)).copied().unwrap_or(&Value::Null), &body["result"]);
        let (subject, kind, check, link) = match &**aspect {
            "dataProcessInstanceRunEvent" => {
                let (job, link) = (
                    &other("dataProcessInstanceRelationships")["parentTemplate"],
                    &other("dataProcessInstanceProperties")["externalUrl"],
                );
                (job, EvidenceKind::Run, "run".to_owned(), link)
            }
            "assertionRunEvent" => {
                let info = other("assertionInfo");
                let name = said(info["description"].as_str().or(info["datasetAssertion"]["nativeType"].as_str()));
                let kind = if info["type"] == "FRESHNESS" { EvidenceKind::Freshness } else { EvidenceKind::Test };
                // Two assertions may be described alike, and must not supersede each other.
                let check = format!("{} ({:.8})", name.as_deref().unwrap_or("assertion"), urn::last_part(own));
                (&body["asserteeUrn"], kind, check, &result["externalUrl"])
            }
            _ => return None,
        };
        let outcome = match result["type"].as_str().or(body["status"].as_str())? {
            "STARTED" => Outcome::Running,
            "SUCCESS" => Outcome::Passed,
            "SKIPPED" => Outcome::Skipped,
            "UP_FOR_RETRY" | "ERROR" => Outcome::Warned,
            "FAILURE" => Outcome::Failed,
            _ => return None,
        };
        let (name, at) = (
            urn::entity(subject.as_str()?, options)?.name,
            body["timestampMillis"].as_i64().and_then(instant).unwrap_or(*at),
        );
        let evidence = Evidence {
            run: if kind == EvidenceKind::Run { Some(urn::last_part(own)) } else { said(body["runId"].as_str()) },
            attempt: body["attempt"].as_u64().and_then(|it| it.try_into().ok()),
            failures: result["unexpectedCount"].as_u64().filter(|&rows| rows > 0),
            link: web_link(link.as_str()),
            ..Evidence::new(kind, &check, outcome, at, &options.context)
        };
        let scope = Scope::new("datahub results", &[options.context.as_str(), name.id.as_str()]);
        let mut claim = Claim::new(scope, "DataHub", at, Basis::Noted);
        let mention = claim.mention(name, Attributes::default());
        claim.attest(mention, evidence);
        Some(claim)
    };
    changes.iter().filter_map(claim).collect()
}
