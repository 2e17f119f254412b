//! JSON read one record at a time, so that a bad record costs only itself.

use std::{borrow::Cow, fmt, marker::PhantomData};

use model::Time;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::source::{Diagnostic, Source};

/// An object's entries in the order written.
pub struct Entries<'a, T>(pub Vec<(Text<'a>, T)>);

/// A string that is borrowed from the file unless it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Source<'_> {
    /// `what` names the record in a message.
    pub fn parse<'a, T: Deserialize<'a>>(&self, raw: &'a RawValue, what: &str) -> Result<T, Diagnostic> {
        serde_json::from_str(raw.get()).map_err(|error| self.locate(raw.get(), &error, what))
    }

    /// Gives nothing for what is absent, and warns of what is malformed.
    pub fn optional<'a, T: Deserialize<'a>>(&self, raw: Option<&'a RawValue>, what: &str) -> Option<T> {
        self.parse(raw?, what).map_err(|diagnostic| self.warn(diagnostic)).ok()
    }

    /// A time that is absent, or a template's placeholder, falls back to `now`; the second with a warning.
    pub fn time(&self, raw: Option<&RawValue>, what: &str, now: Time) -> Time {
        self.optional(raw, &format!("{what} is replaced by the time of import")).unwrap_or(now)
    }

    /// The records of one value, an array or JSON Lines. After a syntax error it goes on at the next line that opens
    /// an object.
    pub fn records_in<'t>(&self, part: &'t str) -> Vec<&'t RawValue> {
        let (mut rest, mut records) = (part, Vec::new());
        loop {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
            match values.next() {
                None => return records,
                Some(Ok(value)) if value.get().starts_with('[') => {
                    records.extend(self.optional::<Vec<&RawValue>>(Some(value), "the array").unwrap_or_default());
                }
                Some(Ok(value)) => records.push(value),
                Some(Err(error)) => {
                    let record = rest.trim_start();
                    let next = record.find("\n{").map_or(record.len(), |at| at + 1);
                    // Read alone, a line that was cut short is blamed itself, and not the line after it.
                    let own = record[..next].trim_end();
                    let own_error = serde_json::from_str::<&RawValue>(own).err();
                    self.warn(match own_error {
                        Some(error) => self.locate(own, &error, "this is not valid JSON"),
                        None => self.locate(rest, &error, "this is not valid JSON"),
                    });
                    rest = &record[next..];
                    continue;
                }
            }
            rest = &rest[values.byte_offset()..];
        }
    }

    /// A text that must be one value.
    pub fn whole(&self) -> Result<&RawValue, Diagnostic> {
        serde_json::from_str(self.text()).map_err(|error| self.locate(self.text(), &error, "it cannot be read"))
    }

    /// The records of a text that must be one value: an array's items, or else that value.
    pub fn whole_records(&self, limit: usize) -> Result<Vec<&RawValue>, Diagnostic> {
        struct Items(usize);
        impl<'de> de::Visitor<'de> for Items {
            type Value = Vec<&'de RawValue>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an array")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                let all: Vec<_> = std::iter::from_fn(|| items.next_element().transpose())
                    .take(self.0 + 1)
                    .collect::<Result<_, _>>()?;
                if all.len() > self.0 {
                    Err(de::Error::custom(format!("there are over {} items", self.0)))
                } else {
                    Ok(all)
                }
            }
        }
        let (text, mut input) = (self.text(), serde_json::Deserializer::from_str(self.text()));
        let records = if text.trim_start().starts_with('[') {
            input.deserialize_seq(Items(limit))
        } else {
            Deserialize::deserialize(&mut input).map(|one| vec![one])
        };
        records
            .and_then(|records| input.end().map(|()| records))
            .map_err(|error| self.locate(text, &error, "it cannot be read"))
    }

    /// Moves an error's place from a part of the text to the whole.
    fn locate(&self, part: &str, error: &serde_json::Error, what: &str) -> Diagnostic {
        let line_start: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = part.floor_char_boundary(line_start + error.column().saturating_sub(1));
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        // A string in the wrong place may be a secret, and messages go to logs and replies.
        match cause.strip_prefix("invalid type: string \"").and_then(|rest| rest.rsplit_once("\", expected ")) {
            Some((_, expected)) => {
                self.at(&part[offset..], format!("{what}: invalid type: string, expected {expected}"))
            }
            None => self.at(&part[offset..], format!("{what}: {cause}")),
        }
    }
}

impl AsRef<str> for Text<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl<T> Default for Entries<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Visitor<'a, T>(PhantomData<Entries<'a, T>>);
        impl<'de: 'a, 'a, T: Deserialize<'de>> de::Visitor<'de> for Visitor<'a, T> {
            type Value = Entries<'a, T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
            }
        }
        input.deserialize_map(Visitor(PhantomData))
    }
}
