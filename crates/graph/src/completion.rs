//! Finishes the last term of a selector, and says what is wrong with the rest.

use std::{cmp::Reverse, collections::BTreeMap};

use glob::Pattern;
use model::{Asset, Completion, Completions, Moment, Problem, Status, quoted};

use crate::{Catalog, Criterion, Field, ReadError, criterion::METHODS, memory::first, selector};

const OPTIONS: usize = 12;
/// Values come from so many of the assets that match. A rarer one shows once more of it is typed.
const SAMPLE: usize = 20_000;

pub async fn complete(text: &str, moment: &Moment, catalog: &impl Catalog) -> Result<Completions, ReadError> {
    let term = selector::split_unquoted(text, |it| it.is_whitespace() || it == ',').last().unwrap_or_default();
    let hops = term.split_once('+').filter(|(digits, _)| digits.bytes().all(|it| it.is_ascii_digit()));
    let typed = hops.map_or(term.trim_start_matches('@'), |(_, rest)| rest);
    let method =
        typed.split_once(':').and_then(|(word, value)| Some((METHODS.iter().find(|it| it.0 == word)?.1, value)));
    let before = &text[..text.len() - method.map_or(typed, |(_, value)| value).len()];
    let option = |word: String, spelled: &str, asset| Completion { selector: [before, spelled].concat(), word, asset };

    let mut options = Vec::new();
    let is_finished = !typed.starts_with('"') && typed.contains(['+', '*']) || typed.len() > 1 && typed.ends_with('"');
    match method {
        _ if is_finished => {}
        Some((field, value)) => {
            let values = values(field, value.trim_start_matches('"'), moment, catalog).await?;
            options.extend(values.into_iter().map(|value| option(value.clone(), &quoted(&value), None)));
        }
        None => {
            let methods = METHODS.iter().map(|method| format!("{}:", method.0)).filter(|it| it.starts_with(typed));
            options.extend(methods.take(OPTIONS).map(|method| option(method.clone(), &method, None)));
            if !typed.is_empty() {
                for asset in catalog.search(typed.trim_start_matches('"'), OPTIONS, moment).await?.assets {
                    let name = shortest_name(&asset, moment, catalog).await?;
                    options.push(option(name.clone(), &quoted(&name), Some(asset)));
                }
            }
        }
    }
    options.retain(|option| option.selector != text);
    Ok(Completions { options, problem: problem(text, moment, catalog).await? })
}

/// Those that start so, the commonest first.
async fn values(field: Field, start: &str, moment: &Moment, catalog: &impl Catalog) -> Result<Vec<String>, ReadError> {
    let start = start.to_lowercase();
    let starts_so = |value: &&str| value.to_lowercase().starts_with(&start);
    if field == Field::Status {
        return Ok(Status::ALL.into_iter().rev().map(Status::as_str).filter(starts_so).map(str::to_owned).collect());
    }
    let pattern = Pattern::new(&(Pattern::escape(&start) + "*")).expect("an escaped pattern is valid");
    let mut ids = catalog.find(&Criterion::Field(field, pattern), moment).await?;
    if ids.len() > SAMPLE {
        ids = ids.iter().step_by(ids.len() / SAMPLE).cloned().collect();
    }
    let (assets, mut counts) = (catalog.describe(&ids, moment).await?, BTreeMap::<&str, usize>::new());
    for asset in assets.iter().flatten() {
        let values = match field {
            Field::Namespace => vec![asset.id.namespace()],
            Field::Parent => asset.parent.iter().flat_map(|it| [it, model::split_name(it).1]).collect(),
            _ => field.values(asset).unwrap_or_default(),
        };
        values.into_iter().filter(starts_so).for_each(|value| *counts.entry(value).or_default() += 1);
    }
    let ranked = counts.into_iter().map(|(value, count)| ((Reverse(count), value), ())).collect();
    Ok(first(ranked, OPTIONS).map(|((_, value), ())| value.to_owned()).collect())
}

/// Its last part, its name or its id: the first that means it alone. A store that must scan for a name gives the id.
async fn shortest_name(asset: &Asset, moment: &Moment, catalog: &impl Catalog) -> Result<String, ReadError> {
    for name in [model::split_name(&asset.name).1, &asset.name].into_iter().filter(|_| catalog.keeps_history()) {
        if catalog.find(&Criterion::Name(name.to_owned()), moment).await? == [asset.id.clone()] {
            return Ok(name.to_owned());
        }
    }
    Ok(asset.id.to_string())
}

async fn problem(text: &str, moment: &Moment, catalog: &impl Catalog) -> Result<Option<Problem>, ReadError> {
    let at = |character, cause| Some(Problem { character: Some(character), ..Problem::new(cause) });
    let terms = match selector::parse(text) {
        Ok(terms) => terms,
        Err(bad) => return Ok(at(bad.character, bad.cause)),
    };
    for term in terms.into_iter().flatten() {
        if let Criterion::Name(name) = &term.criterion
            && catalog.find(&term.criterion, moment).await?.is_empty()
            && catalog.find(&Criterion::as_location(name), moment).await?.is_empty()
        {
            let cause = Criterion::unknown_method(name).unwrap_or_else(|| format!("no asset is named \"{name}\""));
            return Ok(at(term.character, cause));
        }
    }
    Ok(None)
}
