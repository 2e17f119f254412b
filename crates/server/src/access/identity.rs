//! From a name and groups to what that person may see and do.

use std::collections::BTreeMap;

use model::Clearance;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings::{Settings, Token};

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub name: Option<String>,
    pub owners: Vec<String>,
    pub clearance: Clearance,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Reader,
    /// May save views, and delete their own.
    Person,
    Writer,
}

/// Someone whom a provider or a proxy vouches for. Anonymous by default.
#[derive(Default)]
pub struct Person {
    pub name: Option<String>,
    pub groups: Vec<String>,
    /// Those that a claim limits them to.
    pub namespaces: Option<Vec<String>>,
}

impl Identity {
    pub fn local() -> Self {
        Self { name: None, owners: Vec::new(), clearance: Clearance::default(), role: Role::Writer }
    }

    pub fn of_token(token: &Token, settings: &Settings) -> Self {
        let holder =
            Person { name: Some(token.name.clone()), groups: Vec::new(), namespaces: token.namespaces.clone() };
        Self {
            owners: Vec::new(),
            role: if token.write { Role::Writer } else { Role::Reader },
            ..holder.identity(settings)
        }
    }
}

impl Person {
    pub fn of_claims(claims: &Value, settings: &Settings) -> Result<Self, String> {
        let names = &settings.claims;
        let list = |claim: &Value, separators: &[char]| match claim {
            Value::String(text) => text.split(separators).map(str::to_owned).collect(),
            other => other.as_array().into_iter().flatten().filter_map(|it| Some(it.as_str()?.to_owned())).collect(),
        };
        // Some providers let anyone enter any address.
        let is_doubtful = claims["email_verified"] == false || claims["email_verified"] == "false";
        let text =
            |claim: &str| claims[claim].as_str().filter(|it| !it.is_empty() && (claim != "email" || !is_doubtful));
        let name = match names.name.as_deref() {
            None => text("email").or(text("sub")),
            Some(claim) => text(claim),
        };
        let name =
            name.ok_or_else(|| format!("it has no verified `{}` claim", names.name.as_deref().unwrap_or("sub")))?;
        // Once the claim is named, a token without it is limited to nothing.
        let limit = claims.get(names.namespaces.as_deref().unwrap_or("namespaces"));
        let namespaces = limit.map(|claim| list(claim, &[',', ' '])).or(names.namespaces.as_ref().map(|_| Vec::new()));
        Ok(Self {
            name: Some(name.to_owned()),
            groups: list(&claims[names.groups.as_deref().unwrap_or("groups")], &[]),
            namespaces,
        })
    }

    pub fn fits(&self, pattern: &str) -> bool {
        let Some(name) = &self.name else { return pattern == "anonymous" };
        match (pattern.strip_prefix("group:"), pattern.strip_prefix('*')) {
            (Some(group), _) => self.groups.iter().any(|own| own == group),
            (_, Some(end)) => name.to_ascii_lowercase().ends_with(&end.to_ascii_lowercase()),
            _ => name.eq_ignore_ascii_case(pattern),
        }
    }

    pub fn identity(self, settings: &Settings) -> Identity {
        let granted = |table: &BTreeMap<String, Vec<String>>| {
            table.iter().filter(|(pattern, _)| self.fits(pattern)).flat_map(|it| it.1.clone()).collect::<Vec<_>>()
        };
        let mut owners = [Vec::from_iter(self.name.clone()), granted(&settings.owners)].concat();
        owners.sort_unstable();
        owners.dedup();
        let by_table = (!settings.namespaces.is_empty()).then(|| granted(&settings.namespaces));
        let clearance = self.namespaces.or(by_table).map(|patterns| Clearance::of(patterns.iter().map(String::as_str)));
        let role = if self.name.is_some() { Role::Person } else { Role::Reader };
        Identity { name: self.name, owners, clearance: clearance.unwrap_or_default(), role }
    }
}
