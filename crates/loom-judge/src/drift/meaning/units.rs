//! Units, and their sizes in a common base.

use super::words::Word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dimension {
    Count,
    Time,
    Workdays,
    Clock,
    Bytes,
    BytesPerSecond,
    Share,
    Dollars,
    Euros,
    Pounds,
    /// Named by its base unit.
    Other(&'static str),
}

pub(super) const DAY: f64 = 86_400.0;
const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;

/// Two sizes for each unit, since a month is 30 days or a twelfth of a year, and a kilobyte is
/// 1000 bytes or 1024.
const UNITS: &[(&str, Dimension, [f64; 2])] = &[
    ("ns nanosecond", Dimension::Time, [1e-9; 2]),
    ("µs μs microsecond", Dimension::Time, [1e-6; 2]),
    ("ms msec millisecond", Dimension::Time, [1e-3; 2]),
    ("s sec second", Dimension::Time, [1.0; 2]),
    ("min minute", Dimension::Time, [60.0; 2]),
    ("h hr hour hourly", Dimension::Time, [3600.0; 2]),
    ("d day night morning evening daily nightly", Dimension::Time, [DAY; 2]),
    ("wk week weekly", Dimension::Time, [7.0 * DAY; 2]),
    ("fortnight fortnightly biweekly", Dimension::Time, [14.0 * DAY; 2]),
    ("month monthly", Dimension::Time, [30.0 * DAY, 365.0 / 12.0 * DAY]),
    ("quarter quarterly", Dimension::Time, [90.0 * DAY, 365.0 / 4.0 * DAY]),
    ("yr year yearly annually annual", Dimension::Time, [365.0 * DAY; 2]),
    ("byte", Dimension::Bytes, [1.0; 2]),
    ("kb kilobyte", Dimension::Bytes, [1e3, KIB]),
    ("mb megabyte", Dimension::Bytes, [1e6, MIB]),
    ("gb gigabyte", Dimension::Bytes, [1e9, KIB * MIB]),
    ("tb terabyte", Dimension::Bytes, [1e12, MIB * MIB]),
    ("kib kibibyte", Dimension::Bytes, [KIB; 2]),
    ("mib mebibyte", Dimension::Bytes, [MIB; 2]),
    ("gib gibibyte", Dimension::Bytes, [KIB * MIB; 2]),
    ("tib tebibyte", Dimension::Bytes, [MIB * MIB; 2]),
    ("bit", Dimension::Bytes, [0.125; 2]),
    ("kbit kilobit", Dimension::Bytes, [1e3 / 8.0, KIB / 8.0]),
    ("mbit megabit", Dimension::Bytes, [1e6 / 8.0, MIB / 8.0]),
    ("gbit gigabit", Dimension::Bytes, [1e9 / 8.0, KIB * MIB / 8.0]),
    ("% percent pct", Dimension::Share, [1.0; 2]),
    ("$ usd dollar", Dimension::Dollars, [1.0; 2]),
    ("cent", Dimension::Dollars, [0.01; 2]),
    ("celsius centigrade", Dimension::Other("celsius"), [1.0; 2]),
    ("fahrenheit", Dimension::Other("fahrenheit"), [1.0; 2]),
    ("mile", Dimension::Other("m"), [1609.344; 2]),
    ("ft foot feet", Dimension::Other("m"), [0.3048; 2]),
    ("inch inche", Dimension::Other("m"), [0.0254; 2]),
    ("px pixel", Dimension::Other("px"), [1.0; 2]),
    ("€ eur euro", Dimension::Euros, [1.0; 2]),
    ("£ gbp pound", Dimension::Pounds, [1.0; 2]),
];
/// Each unit that takes a metric prefix: its symbol, and its names.
const METRIC: &[(&str, &str)] = &[
    ("A", "amp ampere"),
    ("V", "volt"),
    ("W", "watt"),
    ("Hz", "hertz"),
    ("m", "metre meter"),
    ("g", "gram"),
];
const PREFIXES: &[(&str, &str, f64)] = &[
    ("", "", 1.0),
    ("n", "nano", 1e-9),
    ("µ", "micro", 1e-6),
    ("μ", "micro", 1e-6),
    ("u", "micro", 1e-6),
    ("m", "milli", 1e-3),
    ("c", "centi", 1e-2),
    ("k", "kilo", 1e3),
    ("M", "mega", 1e6),
    ("G", "giga", 1e9),
];

pub(super) fn unit(word: &Word) -> Option<(Dimension, [f64; 2])> {
    // Only the case of the `b` tells `Mb` from `MB`, and `Mbps` from `MBps`.
    let (lower, is_rate) = match word.written.as_bytes() {
        [b'K' | b'M' | b'G', b'b'] => (format!("{}it", word.lower), false),
        [b'k' | b'K' | b'M' | b'G', b'B', b'p', b's'] => (word.lower[..2].to_owned(), true),
        _ if word.is("bps kbps mbps gbps") => (word.lower.replace("bps", "bit"), true),
        _ => (word.lower.clone(), false),
    };
    let singular = lower.strip_suffix('s').filter(|rest| rest.len() > 1);
    let named = |name| name == lower || Some(name) == singular;
    match UNITS.iter().find(|unit| unit.0.split(' ').any(named)) {
        Some(unit) => Some((if is_rate { Dimension::BytesPerSecond } else { unit.1 }, unit.2)),
        None => metric(word.written, singular.unwrap_or(&lower)),
    }
}

fn metric(written: &str, name: &str) -> Option<(Dimension, [f64; 2])> {
    METRIC.iter().find_map(|&(symbol, names)| {
        let fits = |(letter, prefix, _): &&(&str, &str, f64)| {
            // A bare `m` may be minutes or millions.
            written.strip_prefix(letter) == Some(symbol) && written != "m"
                || names.split(' ').any(|own| name.strip_prefix(prefix) == Some(own))
        };
        PREFIXES.iter().find(fits).map(|prefix| (Dimension::Other(symbol), [prefix.2; 2]))
    })
}
