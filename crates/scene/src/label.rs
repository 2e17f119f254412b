//! Fits names to cards. Promise: of names that would shorten to the same text, what differs stays.
//!
//! Widths are estimates for a typical interface face, so that the worker needs no fonts and every machine cuts a name
//! at the same place. The renderer narrows a label that comes out wider.

use std::borrow::Cow;

use foldhash::HashMap;

/// Of a card's name, in CSS pixels at zoom 1.
pub const FONT_SIZE: f32 = 12.5;

const ELLIPSIS: &str = "…";
const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', '/'];
/// Each round tells apart the names that the last one left alike.
const ROUNDS: usize = 3;

pub fn width(text: &str) -> f32 {
    text.chars().map(advance).sum()
}

/// Cuts out the middle: names in a warehouse tend to differ at the end, and to say what they are at the start.
pub fn shorten(text: &str, room: f32) -> Cow<'_, str> {
    if width(text) <= room {
        return text.into();
    }
    let room = room - width(ELLIPSIS);
    let end = tail(text, room * 0.6);
    // Whole words read better than a few more letters.
    let end = end.split_once(SEPARATORS).map(|(_, words)| words).filter(|words| words.len() > 3).unwrap_or(end);
    [head(text, room - width(end)).trim_end_matches(SEPARATORS), ELLIPSIS, end].concat().into()
}

pub(crate) fn keep_end(text: &str, room: f32) -> Cow<'_, str> {
    if width(text) <= room { text.into() } else { [ELLIPSIS, tail(text, room - width(ELLIPSIS))].concat().into() }
}

/// Takes each name with its room.
pub(crate) fn shorten_all<'a>(names: &[(&'a str, f32)]) -> Vec<Cow<'a, str>> {
    let mut labels: Vec<_> = names.iter().map(|&(name, room)| shorten(name, room)).collect();
    for _ in 0..ROUNDS {
        let mut alike: HashMap<&str, Vec<usize>> = HashMap::default();
        for (at, label) in labels.iter().enumerate().filter(|(_, label)| matches!(label, Cow::Owned(_))) {
            alike.entry(label).or_default().push(at);
        }
        let differs = |group: &Vec<usize>| group.iter().any(|&at| names[at].0 != names[group[0]].0);
        let groups: Vec<Vec<usize>> = alike.into_values().filter(differs).collect();
        if groups.is_empty() {
            break;
        }
        for group in groups {
            let (prefix, suffix) = shared_ends(&group.iter().map(|&at| names[at].0).collect::<Vec<_>>());
            for at in group {
                labels[at] = around(names[at].0, prefix, suffix, names[at].1).into();
            }
        }
    }
    labels
}

/// The lengths of what all names start and end with, in whole words where the word that differs is short.
fn shared_ends(names: &[&str]) -> (usize, usize) {
    const LONGEST_WORD: usize = 8;
    fn common(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
    }
    let first = names[0];
    let prefix = names.iter().map(|name| common(name.chars(), first.chars())).min().unwrap_or(0);
    let suffix =
        names.iter().map(|it| common(it[prefix..].chars().rev(), first[prefix..].chars().rev())).min().unwrap_or(0);
    let word_start = first[..prefix].rfind(SEPARATORS).map(|at| at + 1).filter(|start| prefix - start <= LONGEST_WORD);
    let word_rest = first[first.len() - suffix..].find(SEPARATORS).filter(|&rest| rest <= LONGEST_WORD);
    (word_start.unwrap_or(prefix), suffix - word_rest.unwrap_or(0))
}

/// Keeps what lies between a prefix and a suffix, and as much of those two as there is room for.
fn around(name: &str, prefix: usize, suffix: usize, room: f32) -> String {
    let (before, after) = (&name[..prefix], &name[name.len() - suffix..]);
    let room = room - 2.0 * width(ELLIPSIS);
    let core = shorten(&name[prefix..name.len() - suffix], room);
    let start = head(before, (room - width(&core)) / 2.0);
    let end = head(after, room - width(&core) - width(start));
    let mark = |kept: &str, whole: &str| if kept.len() < whole.len() { ELLIPSIS } else { "" };
    [start, mark(start, before), &core, end, mark(end, after)].concat()
}

fn head(text: &str, mut room: f32) -> &str {
    let overflows = |character| {
        room -= advance(character);
        room < 0.0
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

fn tail(text: &str, mut room: f32) -> &str {
    let fitting = text.char_indices().rev().take_while(|&(_, character)| {
        room -= advance(character);
        room >= 0.0
    });
    // A combining mark must not be the first thing kept.
    &text[fitting.filter(|&(_, character)| advance(character) > 0.0).last().map_or(text.len(), |(at, _)| at)..]
}

fn advance(character: char) -> f32 {
    static ASCII: [f32; 128] = {
        let (mut table, mut code) = ([0.0; 128], 0);
        while code < table.len() {
            table[code] = estimate(code as u8 as char);
            code += 1;
        }
        table
    };
    ASCII.get(character as usize).copied().unwrap_or_else(|| estimate(character))
}

const fn estimate(character: char) -> f32 {
    FONT_SIZE
        * match character {
            'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '!' | ' ' => 0.27,
            'f' | 'r' | 't' | '/' | '(' | ')' => 0.38,
            '_' | '-' => 0.47,
            'm' | 'w' | 'M' | 'W' | '…' | '@' | '%' => 0.88,
            'A'..='Z' => 0.69,
            '0'..='9' => 0.62,
            '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0.0,
            '\u{2600}'.. => 1.05,
            _ => 0.585,
        }
}

/// `12,345`.
pub fn count(number: u32) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", count(number / 1_000), number % 1_000) }
}

/// `1 asset`, `4,071 assets`.
pub fn counted(number: u32, noun: &str) -> String {
    [&*count(number), " ", noun, if number == 1 { "" } else { "s" }].concat()
}

/// `+7`, `+12k`: short enough for a handle.
pub(crate) fn brief_count(number: u32) -> String {
    if number < 10_000 { format!("+{number}") } else { format!("+{}k", number / 1_000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(names: &[&str]) -> Vec<String> {
        let labels = shorten_all(&names.iter().map(|&name| (name, 150.0)).collect::<Vec<_>>());
        assert!(labels.iter().all(|label| width(label) <= 150.0), "{labels:?}");
        labels.into_iter().map(Cow::into_owned).collect()
    }

    #[test]
    fn a_long_name_loses_its_middle() {
        assert_eq!(labels(&["orders", "fct_subscription_revenue_by_month"]), ["orders", "fct_subscript…by_month"]);
    }

    #[test]
    fn what_differs_stays() {
        let names =
            ["emea", "apac", "latam"].map(|region| format!("stg_salesforce_accounts_{region}_opportunity_history"));
        let shortened = labels(&names.each_ref().map(String::as_str));
        assert!(
            shortened.iter().zip(["emea", "apac", "latam"]).all(|(label, part)| label.contains(part)),
            "{shortened:?}"
        );
    }

    #[test]
    fn any_script_is_cut_between_characters() {
        let shortened = labels(&[
            "顧客注文履歴明細東京本社月次集計確定版テーブル",
            "顧客注文履歴明細大阪本社月次集計確定版テーブル",
        ]);
        assert!(shortened[0].contains("東京") && shortened[1].contains("大阪"), "{shortened:?}");
    }
}
