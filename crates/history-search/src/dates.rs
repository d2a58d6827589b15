//! Dates as people type them, into an inclusive span of time.

use std::ops::Range;

use fathom_base::Notice;
use fathom_text_index::fold_char;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use crate::SearchRequest;
use crate::api::given;

/// A first day, unless the calendar has no such day, and a length.
type Period = (Result<Date, jiff::Error>, Span);

/// The Unix milliseconds that the request's dates allow.
pub fn span(request: &SearchRequest) -> Result<Range<i64>, Notice> {
    let [since, until] = [&request.since, &request.until].map(given);
    if since.is_none() && until.is_none() {
        return Ok(i64::MIN..i64::MAX);
    }
    let zone = match &request.time_zone {
        Some(name) => {
            TimeZone::get(name).map_err(|_| Notice::UnknownTimeZone { name: name.clone() })?
        }
        None => TimeZone::system(),
    };
    let now = Timestamp::now().to_zoned_datetime(zone);
    let start = since.map_or(Ok(i64::MIN), |text| period(text, &now).map(|period| period.start))?;
    let end = until.map_or(Ok(i64::MAX), |text| period(text, &now).map(|period| period.end))?;
    if start >= end {
        let (since, until) = (since.unwrap_or_default(), until.unwrap_or_default());
        return Err(Notice::DatesReversed { since: since.into(), until: until.into() });
    }
    Ok(start..end)
}

/// The whole day, month or year that `typed` names, or the instant.
fn period(typed: &str, now: &ZonedDateTime) -> Result<Range<i64>, Notice> {
    let text: String = typed.trim().chars().map(fold_char).collect();
    if let Some(instant) = text.parse().ok().or_else(|| hours_ago(&text, now.timestamp())) {
        return Ok(instant.as_millisecond()..instant.as_millisecond() + 1);
    }
    let (first, length) = match relative(&text, now.date()) {
        Some(period) => period,
        None if text.contains('月') && !text.contains('年') => {
            calendar(&format!("{}年{text}", now.year()), typed)?
        }
        None => calendar(&text, typed)?,
    };
    let midnight = |date: Date| {
        Ok::<_, jiff::Error>(
            date.to_zoned_datetime(now.time_zone().clone())?.timestamp().as_millisecond(),
        )
    };
    first
        .and_then(|first| Ok(midnight(first)?..midnight(first.checked_add(length)?)?))
        .map_err(|_| Notice::NoSuchDay { typed: typed.into() })
}

/// A period that is named from `today`. Weeks begin on Monday.
fn relative(text: &str, today: Date) -> Option<Period> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit = unit.trim().trim_end_matches(" ago").trim_end_matches('前');
    let back = |span: Result<Span, jiff::Error>| span.and_then(|span| today.checked_sub(span));
    if let Ok(number) = number.parse::<i64>() {
        let span = match unit {
            "d" | "day" | "days" | "天" => Span::new().try_days(number),
            "w" | "week" | "weeks" | "周" => Span::new().try_weeks(number),
            "mo" | "month" | "months" | "个月" => Span::new().try_months(number),
            _ => return None,
        };
        return Some((back(span), 1.day()));
    }
    let monday = back(Ok(today.weekday().to_monday_zero_offset().days())).ok()?;
    let (first, length, ago) = match unit {
        _ if !number.is_empty() => return None,
        "today" | "今天" => (today, 1.day(), 0),
        "yesterday" | "昨天" => (today, 1.day(), 1),
        "this week" | "本周" | "这周" => (monday, 1.week(), 0),
        "last week" | "上周" => (monday, 1.week(), 1),
        "this month" | "本月" | "这个月" => (today.first_of_month(), 1.month(), 0),
        "last month" | "上月" | "上个月" => (today.first_of_month(), 1.month(), 1),
        _ => return None,
    };
    Some((first.checked_sub(length * ago), length))
}

/// The instant that `24h` or `3小时前` names.
fn hours_ago(text: &str, now: Timestamp) -> Option<Timestamp> {
    let text = text.trim_end_matches(" ago").trim_end_matches('前');
    let number = ["h", "hour", "hours", "小时"].iter().find_map(|unit| text.strip_suffix(unit))?;
    now.checked_sub(Span::new().try_hours(number.trim().parse::<u32>().ok()?).ok()?).ok()
}

/// The first day and the length of a period written with the year first.
fn calendar(text: &str, typed: &str) -> Result<Period, Notice> {
    let separators = ['-', '/', '.', ' ', '年', '月', '日', '号', '。'];
    let mut parts: Vec<&str> = text.split(separators).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() || !parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return Err(Notice::NotADate { typed: typed.into() });
    }
    if let [digits] = parts[..]
        && digits.len() == 8
    {
        parts = vec![&digits[..4], &digits[4..6], &digits[6..]];
    }
    let length = match parts.len() {
        1..=3 if parts[0].len() != 4 => {
            return Err(Notice::AmbiguousDate { typed: typed.into() });
        }
        1 => 1.year(),
        2 => 1.month(),
        3 => 1.day(),
        _ => return Err(Notice::NotADate { typed: typed.into() }),
    };
    let part = |index: usize| parts.get(index).map_or(1, |part| part.parse().unwrap_or(0));
    Ok((Date::new(parts[0].parse().unwrap_or(0), part(1), part(2)), length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Result<String, String> {
        let now: ZonedDateTime = "2026-03-09T00:30[America/New_York]".parse().unwrap();
        let show = |time| Timestamp::from_millisecond(time).unwrap().strftime("%F %H").to_string();
        let period = period(text, &now).map_err(|error| error.to_string())?;
        Ok(format!("{} to {}", show(period.start), show(period.end)))
    }

    #[test]
    fn every_spelling_of_a_day_is_that_day_in_the_users_zone() {
        for text in [
            "2026-03-01",
            "2026/3/1",
            "2026年3月1日",
            "3月1日",
            " 2026.3.1 ",
            "20260301",
            "8d",
            "8D",
            "8天前",
        ] {
            assert_eq!(check(text).unwrap(), "2026-03-01 05 to 2026-03-02 05", "{text}");
        }
        assert_eq!(
            check("\u{ff12}\u{ff10}\u{ff12}\u{ff16}\u{ff0f}\u{ff13}\u{ff0f}\u{ff11}"),
            check("2026-03-01")
        );
    }

    #[test]
    fn a_day_on_which_the_clocks_change_is_short() {
        assert_eq!(check("yesterday").unwrap(), "2026-03-08 05 to 2026-03-09 04");
    }

    #[test]
    fn a_month_is_all_its_days() {
        assert_eq!(check("2026年2月").unwrap(), "2026-02-01 05 to 2026-03-01 05");
    }

    #[test]
    fn hours_weeks_and_months_count_back_from_now() {
        for (texts, period) in [
            (["24h", "24 hours ago", "24小时前"], "2026-03-08 04 to 2026-03-08 04"),
            (["Last week", "上周", "LAST WEEK"], "2026-03-02 05 to 2026-03-09 04"),
            (["last month", "上个月", "上月"], "2026-02-01 05 to 2026-03-01 05"),
            (["2mo", "2 months ago", "2个月前"], "2026-01-09 05 to 2026-01-10 05"),
        ] {
            assert_eq!(texts.map(|text| check(text).unwrap()), [period; 3]);
        }
    }

    #[test]
    fn a_bad_date_names_its_fault() {
        assert!(check("01/02/2026").unwrap_err().contains("ambiguous"));
        assert!(check("2026-02-30").unwrap_err().contains("not a day of the calendar"));
        assert!(check("99999999999d").unwrap_err().contains("not a day of the calendar"));
        assert!(check("soon").unwrap_err().contains("not a date"));
    }
}
