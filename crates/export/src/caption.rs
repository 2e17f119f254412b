//! What a file says of itself: its subject, its moment, and what it lacks.

use model::{Answer, Time};
use scene::{ViewState, label::counted};

pub struct Caption {
    pub title: String,
    /// Such as "As of 2026-03-01T09:30:00Z, in staging".
    pub moment: String,
    pub is_partial: bool,
    /// A sentence each.
    pub lacks: Vec<String>,
}

impl Caption {
    pub fn new(answer: &Answer, state: &ViewState, now: Time) -> Self {
        let focus = answer.focus.as_ref().and_then(|id| answer.position(id.as_str()));
        let title = match (focus, state.select.as_deref().map(str::trim)) {
            (Some(at), _) if state.is_incident => format!("Incident at {}", answer.assets[at].asset.name),
            (Some(at), _) => format!("Lineage of {}", answer.assets[at].asset.name),
            (_, None | Some("" | "*")) => "Lineage of the whole estate".to_owned(),
            (_, Some(selector)) => match scene::paths::ends(selector) {
                Some([one, other]) => format!("Paths between {one} and {other}"),
                None => format!("Lineage of {selector}"),
            },
        };
        let read_at = answer.frozen_at.unwrap_or(now).whole_seconds();
        let context = state.context.as_ref().map(|context| format!(", in {context}")).unwrap_or_default();
        let moment = format!("As of {}{context}", state.at.clone().unwrap_or_else(|| read_at.to_string()));
        let is_partial = answer.check_exportable().is_err();
        let filtered = (answer.filtered > 0).then(|| format!("Filters hide {}", counted(answer.filtered, "asset")));
        let partial = is_partial.then(|| "PARTIAL EXPORT".to_owned());
        let latest = state
            .hide
            .iter()
            .any(|term| term == model::EARLIER_RUNS)
            .then(|| "Only each job's latest run is shown".to_owned());
        let lacks = partial
            .into_iter()
            .chain(answer.gaps.iter().map(ToString::to_string))
            .chain(filtered)
            .chain(latest)
            .collect();
        Self { title, moment, is_partial, lacks }
    }

    /// The moment, and then what it lacks or that it is complete.
    pub fn lines(&self) -> Vec<String> {
        let complete = if self.lacks.is_empty() { " · Complete" } else { "" };
        [format!("{}{complete}", self.moment)].into_iter().chain(self.lacks.iter().cloned()).collect()
    }
}
