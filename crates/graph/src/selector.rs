//! The syntax of dbt's node selection. Promise: an error points at its character.
//!
//! A term is `[@][N+][method:]value[+N]`. A space is union; a comma is intersection, and binds tighter. Double quotes
//! keep a value's spaces, commas, plus signs and wildcards as they are, with `""` for a quote.

use model::Sides;

use crate::Criterion;

/// Far past what people write, and low enough that one request cannot ask for thousands of walks.
const MAX_TERMS: usize = 1_000;

#[derive(Debug, PartialEq)]
pub struct Term {
    /// Where it starts, counted from 1.
    pub character: usize,
    pub criterion: Criterion,
    pub hops: Sides<u32>,
    /// `@`: the descendants, and all of their ancestors.
    pub with_ancestors_of_descendants: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("selector, at character {character}: {cause}")]
pub struct BadSelector {
    /// Counted from 1.
    pub character: usize,
    pub cause: String,
}

/// A union of intersections.
pub fn parse(selector: &str) -> Result<Vec<Vec<Term>>, BadSelector> {
    let place = |part: &str| selector[..part.as_ptr() as usize - selector.as_ptr() as usize].chars().count() + 1;
    let bad = |part: &str, cause: String| BadSelector { character: place(part), cause };
    if selector.matches('"').count() % 2 == 1 {
        return Err(bad(&selector[selector.rfind('"').unwrap_or(0)..], "this quote is never closed".into()));
    }
    let (mut union, mut terms) = (Vec::new(), 0);
    for group in split_unquoted(selector, char::is_whitespace).filter(|group| !group.is_empty()) {
        let mut intersection = Vec::new();
        for text in split_unquoted(group, |character| character == ',') {
            terms += 1;
            if terms > MAX_TERMS {
                return Err(bad(text, format!("a selector may have {MAX_TERMS} terms at most")));
            }
            intersection.push(term(text, place(text)).map_err(|cause| bad(text, cause))?);
        }
        union.push(intersection);
    }
    if union.is_empty() {
        return parse("*");
    }
    Ok(union)
}

pub(crate) fn split_unquoted(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |character| {
        quoted ^= character == '"';
        !quoted && is_separator(character)
    })
}

fn term(text: &str, character: usize) -> Result<Term, String> {
    let is_count = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let count = |digits: &str| digits.parse().unwrap_or(u32::MAX);
    let (at_sign, mut rest) = text.strip_prefix('@').map_or((false, text), |rest| (true, rest));
    let mut hops = Sides::default();
    if let Some((digits, value)) = rest.split_once('+').filter(|(digits, _)| is_count(digits)) {
        (hops.upstream, rest) = (count(digits), value);
    }
    if let Some((value, digits)) = rest.rsplit_once('+').filter(|(_, digits)| is_count(digits)) {
        (hops.downstream, rest) = (count(digits), value);
    }
    if at_sign && hops != Sides::default() {
        return Err("@ already reaches both ways, so it takes no +".into());
    }
    if rest.is_empty() {
        return Err("a name or method:value is missing here (a comma takes no spaces around it)".into());
    }
    Ok(Term { character, criterion: Criterion::parse(rest)?, hops, with_ancestors_of_descendants: at_sign })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(selector: &str) -> Term {
        parse(selector).unwrap().remove(0).remove(0)
    }

    #[test]
    fn operators_give_hops() {
        assert_eq!(only("2+orders+3").hops, Sides { upstream: 2, downstream: 3 });
        assert_eq!(only("+orders").hops, Sides { upstream: u32::MAX, downstream: 0 });
        assert_eq!(only("a+b").criterion, Criterion::Name("a+b".into()));
    }

    #[test]
    fn quotes_keep_a_name_whole() {
        assert_eq!(only(r#"+"Sales, ""net"" c++"+1"#).criterion, Criterion::Name(r#"Sales, "net" c++"#.into()));
    }

    #[test]
    fn errors_point_at_their_character() {
        for (selector, character) in
            [("é b,,c", 5), ("a @b+", 3), ("a \"b", 3), ("a +", 3), ("a tag:", 3), ("a status:failed", 3)]
        {
            assert_eq!(parse(selector).unwrap_err().character, character, "{selector}");
        }
    }
}
