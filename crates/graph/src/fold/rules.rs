//! What a store makes of the names that producers send. Claims keep the names as they were sent, so rules can change.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use model::{AssetId, Claim, Flow, Mention, Name};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// The `[names]` table of the configuration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Each with the namespace that it is another spelling of.
    namespaces: BTreeMap<String, String>,
    /// Applied in order, to the name after case folding.
    rename: Vec<Rename>,
    /// Looked for in the id, after the other rules.
    ignore: Vec<Pattern>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rename {
    from: Pattern,
    to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl Rules {
    /// The id that a name has under these rules, whether or not it is ignored.
    pub fn id(&self, said: &AssetId) -> AssetId {
        self.name(&Name { id: said.clone(), spelling: Arc::default() }).id
    }

    /// The claim as it is folded. Where ignored assets lie between two others, those are joined.
    pub(super) fn apply(&self, claim: Arc<Claim>) -> Arc<Claim> {
        if *self == Self::default() {
            return claim;
        }
        let Claim { scope, producer, at, basis, version, .. } = &*claim;
        let mut kept = Claim { version: version.clone(), ..Claim::new(scope.clone(), producer, *at, basis.clone()) };
        // Each mention's new position, or else the id under which it is ignored.
        let places: Vec<Result<u32, AssetId>> = claim.mentions.iter().map(|said| self.keep(said, &mut kept)).collect();
        let mut onward: HashMap<&AssetId, Vec<&Flow>> = HashMap::default();
        for flow in &claim.flows {
            places[flow.from as usize]
                .as_ref()
                .err()
                .into_iter()
                .for_each(|id| onward.entry(id).or_default().push(flow));
            if let (Ok(end), Err(ignored)) | (Err(ignored), Ok(end)) =
                (&places[flow.from as usize], &places[flow.to as usize])
            {
                let rule = self.ignoring(ignored).expect("it is ignored").to_owned();
                Arc::make_mut(&mut kept.mentions[*end as usize].attributes).properties.insert("ignores".into(), rule);
            }
        }
        for first in &claim.flows {
            let Ok(from) = places[first.from as usize] else { continue };
            let (mut pending, mut seen) = (vec![first], HashSet::default());
            while let Some(flow) = pending.pop() {
                match &places[flow.to as usize] {
                    // A job that reads its own scratch table back does not feed itself.
                    &Ok(to) if to == from && !seen.is_empty() => {}
                    &Ok(to) => {
                        let via = flow.via.and_then(|via| places[via as usize].clone().ok());
                        kept.flows.push(Flow { from, to, kind: flow.kind, via });
                    }
                    Err(id) if seen.insert(id) => pending.extend(onward.get(id).into_iter().flatten()),
                    Err(_) => {}
                }
            }
        }
        kept.into()
    }

    fn keep(&self, said: &Mention, claim: &mut Claim) -> Result<u32, AssetId> {
        let name = self.name(&said.name);
        if self.ignoring(&name.id).is_some() {
            return Err(name.id);
        }
        let mut attributes = said.attributes.clone();
        // So that a link from before the rule still opens.
        if name.id.namespace() != said.name.id.namespace() && name.id.name() == said.name.id.name() {
            Arc::make_mut(&mut attributes).nicknames.push(said.name.id.to_string());
        }
        let aliases =
            said.aliases.iter().map(|alias| self.name(alias)).filter(|alias| self.ignoring(&alias.id).is_none());
        claim.mentions.push(Mention { name, aliases: aliases.collect(), attributes, evidence: Vec::new() });
        Ok(claim.mentions.len() as u32 - 1)
    }

    fn name(&self, said: &Name) -> Name {
        if self.namespaces.is_empty() && self.rename.is_empty() {
            return said.clone();
        }
        let ((namespace, folded), id) = (said.id.unescaped(), &said.id);
        let is_own = |spelled: &str| Name::like(id, spelled, "_").id.namespace() == id.namespace();
        let other = self.namespaces.iter().find(|alias| is_own(alias.0)).map(|alias| alias.1);
        let renamed =
            self.rename.iter().fold(folded.clone(), |name, rule| rule.from.0.replace_all(&name, &rule.to).into_owned());
        match (other, renamed == folded || renamed.trim().is_empty()) {
            (None, true) => said.clone(),
            (Some(other), true) => Name { spelling: said.spelling.clone(), ..Name::like(id, other, &folded) },
            (other, false) => Name::like(id, other.unwrap_or(&namespace), &renamed),
        }
    }

    fn ignoring(&self, id: &AssetId) -> Option<&str> {
        self.ignore.iter().find(|pattern| pattern.0.is_match(id.as_str())).map(|pattern| pattern.0.as_str())
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| format!("'{text}' is not a regular expression: {error}"))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}
