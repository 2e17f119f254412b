//! The door for all text that is kept. Promise: no URL in it keeps a user, a password or a parameter that could sign it.

use std::borrow::Cow;

use model::without_credentials;

/// The parameters by which Airflow and Databricks link to one run.
const HARMLESS: [&str; 9] =
    ["dag_id", "task_id", "dag_run_id", "execution_date", "base_date", "map_index", "try_number", "tab", "o"];

/// Nothing for an empty string, which producers write where they have nothing to say.
pub fn said(text: Option<impl AsRef<str>>) -> Option<String> {
    let text = text.as_ref().map(|text| text.as_ref().trim()).filter(|text| !text.is_empty())?;

    if !text.contains("://") && !text.contains("oracle:thin:") {
        return Some(without_passwords(text).into_owned());
    }
    let word = |word: &str| {
        // In prose a URL may be followed by a bracket or a stop.
        let url = word.trim_end_matches(|it: char| it.is_whitespace() || ")]>\"'`.,".contains(it));
        harmless(url) + &word[url.len()..]
    };
    Some(
        without_passwords(
            &text.split_inclusive(|it: char| it.is_whitespace() || it == ']').map(word).collect::<String>(),
        )
        .into_owned(),
    )
}

/// A link fit to put in a page.
pub fn web_link(url: Option<impl AsRef<str>>) -> Option<String> {
    said(url).filter(|url| url.starts_with("https://") || url.starts_with("http://"))
}

/// A connection string need not be a URL: `host=db password=…`.
fn without_passwords(text: &str) -> Cow<'_, str> {
    let is_secret = |word: &&str| {
        let key = word.split_once('=').filter(|it| !it.0.contains('/')).map(|it| it.0.to_lowercase());
        key.is_some_and(|key| ["password", "pwd", "secret", "token"].iter().any(|it| key.ends_with(it)))
    };
    if text.contains('=') {
        text.split_inclusive([' ', ';', '\n']).filter(|word| !is_secret(word)).collect()
    } else {
        text.into()
    }
}

fn harmless(url: &str) -> String {
    let bare = without_credentials(url);
    if !url.contains("://") {
        return bare.into_owned();
    }
    let bare = bare.split_once('#').filter(|it| it.1.contains('=')).map_or(&*bare, |it| it.0);
    let query = url.split_once('?').map_or("", |it| it.1.split('#').next().unwrap_or_default());
    let kept: Vec<&str> =
        query.split('&').filter(|it| it.split_once('=').is_some_and(|it| HARMLESS.contains(&it.0))).collect();
    if kept.is_empty() { bare.to_owned() } else { format!("{bare}?{}", kept.join("&")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_lose_what_could_be_secret_and_prose_stays() {
        for (text, kept) in [
            ("Who? Me; a=b.", "Who? Me; a=b."),
            (
                "See [it](https://ann:pw@host/a?sig=pw), or https://host/b#token=pw.",
                "See [it](https://host/a), or https://host/b.",
            ),
            ("https://airflow/log?dag_id=d&key=pw&task_id=t", "https://airflow/log?dag_id=d&task_id=t"),
            ("host=db Password=pw user=ann", "host=db user=ann"),
            ("https://host/#/model/x", "https://host/#/model/x"),
            ("jdbc:sqlserver://db;password=pw is it", "jdbc:sqlserver://db is it"),
        ] {
            assert_eq!(said(Some(text)).unwrap(), kept);
        }
    }
}
