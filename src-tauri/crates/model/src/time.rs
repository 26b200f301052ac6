use std::{fmt, ops, str::FromStr, time::Duration};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An instant, written as RFC 3339 in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS)]
#[serde(transparent)]
pub struct Time(
    #[schemars(with = "String")]
    #[ts(type = "string")]
    Timestamp,
);

impl Time {
    pub const DAY: Duration = Duration::from_secs(86_400);

    pub fn now() -> Self {
        Self::from_millis(Timestamp::now().as_millisecond())
    }

    pub fn from_millis(millis: i64) -> Self {
        Self(Timestamp::from_millisecond(millis).unwrap_or_default())
    }

    pub fn millis(self) -> i64 {
        self.0.as_millisecond()
    }

    /// How long after `earlier` this is; zero if it is not later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::try_from(self.0.duration_since(earlier.0)).unwrap_or_default()
    }

    /// This instant in the user's time zone, in a `strftime` format.
    pub fn local(self, format: &str) -> String {
        self.0.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
    }

    pub fn date(self) -> String {
        self.local("%Y-%m-%d")
    }

    /// Like `parse`, but a bare date means the last moment of that day.
    pub fn parse_end(text: &str) -> Result<Self, String> {
        let start: Self = text.parse()?;
        let is_instant = text.trim().len() > "YYYY-MM-DD".len();
        // A day on which the clocks change does not have 24 hours.
        if is_instant { Ok(start) } else { format!("{}T23:59:59.999", start.date()).parse() }
    }

    /// Like `parse`, but also reads a time of today, such as `14:05`, and a span back from now, such as `10m`.
    pub fn parse_past(text: &str) -> Result<Self, String> {
        let (text, now) = (text.trim(), Self::now());
        let today = || format!("{} {text:0>5}", now.date()).parse::<Self>().ok().filter(|_| text.contains(':'));
        let back =
            || text.trim_end_matches(" ago").parse::<jiff::SignedDuration>().ok().map(|span| now - span.unsigned_abs());
        let days = text.trim_end_matches(" ago").strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
        let moment = days
            .map(|days| now - Self::DAY * u32::from(days))
            .or_else(|| text.parse().ok())
            .or_else(today)
            .or_else(back);
        moment.ok_or_else(|| format!("\"{text}\" is no moment; write it as 10m, 2h, 3d, 14:05 or 'YYYY-MM-DD 14:05'"))
    }
}

impl FromStr for Time {
    type Err = String;

    /// Reads an RFC 3339 instant, or a date or a time without an offset, in the user's time zone.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        text.parse::<Timestamp>()
            .or_else(|_| Ok(text.parse::<DateTime>()?.to_zoned_datetime(TimeZone::system())?.timestamp()))
            .map(Self)
            .map_err(|_: jiff::Error| format!("\"{text}\" is not a date; write it as YYYY-MM-DD"))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.checked_add(span).unwrap_or(Timestamp::MAX))
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.checked_sub(span).unwrap_or(Timestamp::MIN))
    }
}
