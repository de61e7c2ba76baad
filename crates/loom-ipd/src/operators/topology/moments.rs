//! The sums from which a stretch's best constant or line follows in O(1).

use crate::operators::stats::square;

/// A sample that is not a gap.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) time: f64,
    pub(super) value: f64,
}

/// Sums are taken from the stretch's own first point, so that a small step is not lost beside a
/// large one elsewhere, as it would be in sums over the whole stream.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    origin: Point,
    pub(super) count: f64,
    time: f64,
    value: f64,
    time_time: f64,
    time_value: f64,
    value_value: f64,
}

impl Moments {
    /// Empty, and ready for `origin` to be its first point.
    pub(super) fn starting_at(origin: Point) -> Self {
        Self { origin, ..Self::default() }
    }

    pub(super) fn of(points: &[Point]) -> Self {
        let mut moments = Self::starting_at(points[0]);
        points.iter().for_each(|&point| moments.add(point));
        moments
    }

    #[inline]
    pub(super) fn add(&mut self, point: Point) {
        let (time, value) = (point.time - self.origin.time, point.value - self.origin.value);
        self.count += 1.0;
        self.time += time;
        self.value += value;
        self.time_time += time * time;
        self.time_value += time * value;
        self.value_value += value * value;
    }

    /// The sums of squares of time, of time by value, and of value, about their means.
    #[inline]
    fn centred(&self) -> [f64; 3] {
        let share = 1.0 / self.count;
        [
            (self.time_time - square(self.time) * share).max(f64::MIN_POSITIVE),
            self.time_value - self.time * self.value * share,
            (self.value_value - square(self.value) * share).max(0.0),
        ]
    }

    /// The squared error about the best constant, and about the best line.
    #[inline]
    pub(super) fn errors(&self) -> [f64; 2] {
        let [time_time, time_value, value_value] = self.centred();
        [value_value, (value_value - square(time_value) / time_time).max(0.0)]
    }

    /// The line, if its slope lowers twice the log-likelihood by more than `slope_price`, and
    /// otherwise the constant. Variance under `floor` counts as that much.
    pub(super) fn fit(&self, slope_price: f64, floor: f64) -> Line {
        let [time_time, time_value, _] = self.centred();
        let [flat, sloped] = self.errors().map(|error| error / self.count);
        let gain = self.count * (flat.max(floor) / sloped.max(floor)).ln();
        let is_sloped = self.count > 2.0 && gain > slope_price;
        let Self { origin, count, time, value, .. } = *self;
        let centre =
            Point { time: origin.time + time / count, value: origin.value + value / count };
        let (slope, variance) =
            if is_sloped { (time_value / time_time, sloped) } else { (0.0, flat) };
        Line { centre, slope, variance, count, time_spread: time_time }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    pub(super) centre: Point,
    /// Exactly 0 for a constant.
    pub(super) slope: f64,
    pub(super) variance: f64,
    pub(super) count: f64,
    /// The sum of squares of time about its mean.
    pub(super) time_spread: f64,
}

impl Line {
    pub(super) fn at(&self, time: f64) -> f64 {
        self.centre.value + self.slope * (time - self.centre.time)
    }

    pub(super) fn is_flat(&self) -> bool {
        self.slope == 0.0
    }
}
