//! One page that holds the viewer and an answer, and fetches nothing.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use model::{Answer, Packed, Time};
use scene::Saved;
use serde::{Deserialize, Serialize};

use crate::{Caption, markup};

/// The files of the viewer, each by its name and in gzip.
pub type Bundle<'a> = [(&'a str, &'a [u8])];

/// What the page gives its element as data.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub query: String,
    pub snapshot: Packed,
}

#[derive(Serialize)]
struct Content<'a> {
    files: BTreeMap<&'a str, String>,
    data: Kept,
    view: Saved,
}

pub fn write(mut answer: Answer, view: &Saved, caption: &Caption, now: Time, bundle: &Bundle) -> String {
    let mut view = view.clone();
    (view.view.frozen, answer.frozen_at) = (None, answer.frozen_at.or(Some(now)));
    let files = bundle.iter().map(|(name, gzip)| (*name, BASE64_STANDARD.encode(gzip))).collect();
    let content = Content { files, data: Kept { query: view.view.query(), snapshot: answer.into() }, view };
    // Nothing else can end a script element, or start a comment in one.
    let content = serde_json::to_string(&content).expect("it is plain data").replace('<', "\\u003c");
    let title = markup(&[&*caption.title, if caption.is_partial { " (PARTIAL EXPORT)" } else { "" }].concat());
    let page = include_str!("../../../www/export.html");
    let (start, rest) = page.split_once("TITLE").expect("the page has a place for its title");
    let (middle, end) = rest.split_once("CONTENT").expect("and then one for its content");
    [start, &title, middle, &content, end].concat()
}
