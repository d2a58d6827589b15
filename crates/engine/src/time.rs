//! Times as the user's clock shows them.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The user's time zone. Finding it takes a millisecond, once.
pub fn zone() -> &'static TimeZone {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    &ZONE
}

/// Unix milliseconds in the user's time zone, in a `strftime` format.
pub fn local_time(millis: i64, format: &str) -> String {
    let time = Timestamp::from_millisecond(millis).unwrap_or_default();
    time.to_zoned_datetime(zone().clone()).strftime(format).to_string()
}
