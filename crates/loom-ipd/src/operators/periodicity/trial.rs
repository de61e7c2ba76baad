//! Weighs one proposed cycle against the stream having none.

use std::f64::consts::PI;

use super::cycle::{Cycle, Shape};
use super::noise;
use super::view::View;
use crate::operators::stats::{ln_beta_cdf, square};

/// Variance under this, in a stream scaled to about 1, is rounding.
pub(super) const ROUNDING: f64 = 64.0 * f64::EPSILON * f64::EPSILON;
/// A cycle that leaves less than this share of the variance needs no model of the rest.
const CLEAN: f64 = 0.01;
/// Under this many cycles, a fit alone does not show that the stream repeats.
const FEW_CYCLES: f64 = 5.0;
/// The share of a smooth curve's variance that a cycle in it must explain.
const LEAST_IN_A_CURVE: f64 = 0.1;

/// One cycle fitted to one view. Evidence is `-ln` of the chance that noise fits as well.
pub(super) struct Trial {
    pub(super) period: f64,
    /// Of each harmonic, as it shows in the view.
    powers: Vec<f64>,
    differenced: bool,
    freedom: f64,
    pub(super) explained: f64,
    pub(super) evidence: f64,
    /// Against no model of the noise at all. It decides once any fit is `clean`, since an
    /// autoregression predicts a pure sine perfectly and leaves the usual evidence nothing to see.
    pub(super) plain_evidence: f64,
    pub(super) clean: bool,
    /// What both kinds of evidence have paid for the choice of this shape.
    pub(super) ln_rivals: f64,
}

impl Trial {
    /// The power of each harmonic in the stream itself: differencing weakens the slow ones.
    pub(super) fn level_powers(&self) -> Vec<f64> {
        let gain = |harmonic: usize| square((PI * harmonic as f64 / self.period).sin());
        let weakening = |harmonic| if self.differenced { gain(harmonic) } else { 1.0 };
        self.powers.iter().zip(1..).map(|(power, harmonic)| power / weakening(harmonic)).collect()
    }

    /// Whether the lines that a period `times` shorter lacks stand well out of the residual.
    pub(super) fn adds_to_harmonic(&self, times: usize) -> bool {
        let shared: f64 = self.powers.iter().skip(times - 1).step_by(times).sum();
        let added = self.explained * (1.0 - shared / self.powers.iter().sum::<f64>());
        let lines = (self.powers.len() - self.powers.len() / times) as f64;
        let by_chance = (1.0 - self.explained) * 2.0 * lines / self.freedom;
        added > by_chance * (2.0 + 2.0 / lines)
    }
}

/// How well the stream is predicted with no cycle.
pub(super) struct Baseline {
    samples: f64,
    floor: f64,
    variance: f64,
    smooth: bool,
}

impl Baseline {
    pub(super) fn new(views: &[View; 2], samples: usize) -> Self {
        let floor = ROUNDING.max(1e-8 * views[1].variance);
        let variances = views.iter().map(|view| noise::innovation_variance(&view.values, floor));
        let variance = variances.fold(f64::INFINITY, f64::min);
        let smooth = variance < CLEAN * views[1].variance;
        Self { samples: samples as f64, floor, variance, smooth }
    }

    pub(super) fn try_out(&self, view: &View, shape: Shape) -> Option<Trial> {
        let Cycle { period, powers, residual } = shape.fit(view)?;
        let freedom = self.samples - shape.parameters() - 2.0;
        if freedom < 3.0 {
            return None;
        }
        let ln_rivals = shape.rivals(self.samples).ln();
        let evidence =
            |ratio: f64| -ln_beta_cdf(ratio, freedom / 2.0, shape.parameters() / 2.0) - ln_rivals;
        let left = residual.iter().copied().map(square).sum::<f64>() / residual.len() as f64;
        let rough = view.roughness(&residual).max(self.floor) / view.roughness(&view.values);
        let clean = rough < CLEAN && left < CLEAN * view.variance;
        let explained = (1.0 - left / view.variance).max(0.0);
        // A few long waves can fit one bump or bend, but then one lap does not resemble the next.
        let has_few_cycles = self.samples < FEW_CYCLES * period;
        if has_few_cycles && view.autocorrelation(period) < explained / 3.0 && !clean {
            return None;
        }
        // In a smooth curve there is no noise to test against, and any ripple gains a little.
        if self.smooth && explained < LEAST_IN_A_CURVE {
            return None;
        }
        Some(Trial {
            period,
            powers,
            differenced: view.differenced,
            freedom,
            explained,
            evidence: evidence(noise::innovation_variance(&residual, self.floor) / self.variance),
            plain_evidence: evidence(rough),
            ln_rivals,
            clean,
        })
    }
}
