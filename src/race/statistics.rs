//! Summaries of a list of numbers.

use crate::optim::vector::largest;
use ndarray::ArrayView1;
use serde::Serialize;

/// Where some numbers lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, with divisor n − 1. It is 0 for one number.
    pub sd: f64,
    /// The first quartile.
    pub low: f64,
    /// The median.
    pub median: f64,
    /// The third quartile.
    pub high: f64,
}

impl Spread {
    /// The spread of `values`, if there are any. Quartiles interpolate linearly, as NumPy's do.
    /// The result does not depend on their order. NaN counts as infinity, the worst of scores.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> =
            values.into_iter().map(|value| if value.is_nan() { f64::INFINITY } else { value }).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        // A run that blew up may score near the largest number, whose square would overflow.
        let unit = if largest(&sorted) > 1e150 { 2_f64.powi(600) } else { 1.0 };
        sorted.iter_mut().for_each(|value| *value /= unit);
        let view = ArrayView1::from(&sorted);
        let mean = view.mean()?;
        let quantile = |share: f64| {
            let place = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            if below == above { below } else { below + place.fract() * (above - below) }
        };
        let sd = match sorted.len() {
            _ if !mean.is_finite() => f64::INFINITY,
            1 => 0.0,
            _ => (view.std(1.0) * unit).min(f64::MAX),
        };
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(share) * unit);
        Some(Self { mean: mean * unit, sd, low, median, high })
    }
}
