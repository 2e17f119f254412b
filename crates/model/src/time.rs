//! Instants. Promise: two spellings of one instant are equal. Never reads a clock.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

/// Microseconds since 1970 in UTC. Text formats hold it as RFC 3339, binary ones as the number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String, format = DateTime))]
pub struct Time(i64);

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not a time; write it like 2026-03-01T09:30:00Z or 2026-03-01")]
pub struct BadTime(String);

impl Time {
    /// Before and after all others. Neither can be written as text.
    pub const MIN: Self = Self(i64::MIN);
    pub const MAX: Self = Self(i64::MAX);

    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    pub const fn from_seconds(seconds: i64) -> Self {
        Self(seconds * 1_000_000)
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    #[must_use]
    pub const fn whole_seconds(self) -> Self {
        Self::from_seconds(self.0 / 1_000_000)
    }

    #[must_use]
    pub const fn plus_seconds(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds * 1_000_000))
    }
}

impl FromStr for Time {
    type Err = BadTime;

    /// A time without a zone is UTC, which is what OpenLineage's Python clients mean by one.
    fn from_str(text: &str) -> Result<Self, BadTime> {
        // In an address, the plus of an offset that nobody escaped has become a space.
        let offset =
            text.trim().rsplit_once(' ').filter(|(time, offset)| time.contains(':') && offset.starts_with(['0', '1']));
        let text = &offset.map_or(text.trim().to_owned(), |(time, offset)| format!("{time}+{offset}"));
        text.parse::<jiff::Timestamp>()
            .or_else(|_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?))
            .map(|instant| Self(instant.as_microsecond()))
            .map_err(|_| BadTime(text.to_owned()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        jiff::Timestamp::from_microsecond(self.0).map_err(|_| fmt::Error)?.fmt(out)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_i64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            String::deserialize(input)?.parse().map_err(D::Error::custom)
        } else {
            i64::deserialize(input).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instant_are_equal() {
        for text in [
            "2026-03-01T00:00:00Z",
            "2026-03-01T04:00:00+04:00",
            "2026-03-01T00:00:00.000000400Z",
            "2026-03-01 00:00:00",
            "2026-03-01T00:00",
            "2026-03-01T04:00:00 04:00",
            " 2026-03-01",
        ] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), "2026-03-01T00:00:00Z", "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused_by_name() {
        assert!("01/02/2026".parse::<Time>().unwrap_err().to_string().contains("01/02/2026"));
    }
}
