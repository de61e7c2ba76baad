//! `periodicity`: the fundamental period of a stream.
//!
//! The spectrum proposes cycles. Each is fitted to the stream, and is believed as far as noise
//! with the cycle taken out is easier to predict than noise with it left in.

mod candidates;
mod cycle;
mod noise;
mod numbers;
mod symbols;
#[cfg(test)]
mod tests;
mod trial;
mod view;

pub(super) use numbers::swing_length;

use super::findings::Periodicity;
use super::stats;
use super::stream::Prepared;

pub(crate) fn periodicity(stream: &Prepared) -> Periodicity {
    let detection = match stream {
        Prepared::Numeric(stream) => {
            let detect = |values: &[f64]| numbers::detect(values, numbers::FALSE_ALARMS);
            detect(&stream.centred).or_else(|| detect(&numbers::without_leaps(&stream.centred)?))
        }
        Prepared::Symbolic(symbols) => symbols::detect(symbols),
    };
    detection.map_or_else(Periodicity::default, |found| Periodicity {
        period: Some(stats::round_decimals(found.period, 3)),
        confidence: stats::round_decimals(found.confidence, 4),
    })
}
