//! Which of an answer's assets its query's filters hide. The focus is never one of them.

use foldhash::HashSet;
use model::{Answer, Asset, AssetId, EARLIER_RUNS, Filter, Moment, Query};

use crate::{Catalog, Criterion, ReadError, criterion::ANY_CASE};

/// Far past what a menu offers, and each may be a scan of the estate.
const MAX_FILTERS: usize = 200;

/// Each with whether it hides what it matches.
pub struct Filters(Vec<(bool, Criterion)>);

/// Filters, with the assets found for those that an [`Asset`] alone cannot be judged by.
pub struct Sieve(Vec<(bool, Criterion, HashSet<AssetId>)>);

/// That filter hides edges, so it applies to the walks.
pub fn hides_earlier_runs(query: &Query) -> bool {
    query.filters.iter().any(is_of_runs)
}

fn is_of_runs(filter: &Filter) -> bool {
    matches!(filter, Filter::Hide(term) if term == EARLIER_RUNS)
}

impl Filters {
    pub fn new(query: &Query) -> Result<Self, ReadError> {
        let read = |(at, filter): (usize, &Filter)| {
            let (Filter::Hide(term) | Filter::Only(term)) = filter;
            let criterion = match Criterion::parse(term.trim()) {
                _ if at >= MAX_FILTERS => Err(format!("a view may have {MAX_FILTERS} filters at most")),
                _ if term.starts_with(['+', '@']) || term.ends_with('+') => Err("a filter takes no hops".to_owned()),
                Ok(Criterion::Name(name)) if !term.starts_with('"') => {
                    Criterion::unknown_method(&name).map_or(Ok(Criterion::Name(name)), Err)
                }
                criterion => criterion,
            };
            let criterion = criterion.map_err(|cause| ReadError::Filter { term: term.clone(), cause })?;
            Ok((matches!(filter, Filter::Hide(_)), criterion))
        };
        let refusal = match (query.filters.contains(&Filter::Only(EARLIER_RUNS.into())), hides_earlier_runs(query)) {
            (true, _) => Some("it can only be hidden"),
            (_, true) => query.moment.at.map(|_| "a job's latest run is known only for the present"),
            _ => None,
        };
        if let Some(cause) = refusal {
            return Err(ReadError::Filter { term: EARLIER_RUNS.into(), cause: cause.into() });
        }
        query.filters.iter().filter(|it| !is_of_runs(it)).enumerate().map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.0.iter().map(|filter| &filter.1)
    }

    /// Nothing if there are no filters.
    pub async fn prepare(self, moment: &Moment, catalog: &impl Catalog) -> Result<Option<Sieve>, ReadError> {
        let mut sieve = Vec::new();
        for (hides, criterion) in self.0 {
            let found = match &criterion {
                Criterion::Field(field, _) if field.is_attribute() => HashSet::default(),
                _ => catalog.find(&criterion, moment).await?.into_iter().collect(),
            };
            sieve.push((hides, criterion, found));
        }
        Ok((!sieve.is_empty()).then_some(Sieve(sieve)))
    }
}

impl Sieve {
    /// By position.
    pub fn hidden(&self, answer: &Answer) -> Vec<bool> {
        let field =
            |criterion: &Criterion| if let Criterion::Field(field, _) = criterion { Some(*field) } else { None };
        let mut methods: Vec<Vec<_>> = Vec::new();
        for only in self.0.iter().filter(|filter| !filter.0) {
            match methods.iter_mut().find(|method: &&mut Vec<&(_, _, _)>| field(&method[0].1) == field(&only.1)) {
                Some(method) => method.push(only),
                None => methods.push(vec![only]),
            }
        }
        let is_hidden = |asset: &Asset| {
            let is_met = |(_, criterion, found): &(bool, _, HashSet<_>)| {
                is_met_by(criterion, asset).unwrap_or_else(|| found.contains(&asset.id))
            };
            self.0.iter().any(|it| it.0 && is_met(it)) || methods.iter().any(|any| !any.iter().copied().any(is_met))
        };
        answer.assets.iter().map(|it| answer.focus.as_ref() != Some(&it.asset.id) && is_hidden(&it.asset)).collect()
    }
}

fn is_met_by(criterion: &Criterion, asset: &Asset) -> Option<bool> {
    let Criterion::Field(field, pattern) = criterion else { return None };
    Some(field.values(asset)?.into_iter().any(|value| pattern.matches_with(value, ANY_CASE)))
}
