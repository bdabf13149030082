//! Summaries of many numbers.

use crate::raster::{is_known, kept_if, sum_terms};
use multiversion::multiversion;

/// The value below which this `share` of `values` lies. It is NaN if there are none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = ((values.len() as f64 - 1.0) * share).round() as usize;
    if values.is_empty() { f64::NAN } else { *values.select_nth_unstable_by(rank, f64::total_cmp).1 }
}

/// The items in falling order of their scores. Ties keep their order, and NaN is left out.
pub fn best_first<T: Copy>(scored: Vec<(f64, T)>) -> impl Iterator<Item = T> {
    let mut kept: Vec<_> = scored.into_iter().filter(|(score, _)| !score.is_nan()).collect();
    kept.sort_by(|a, b| b.0.total_cmp(&a.0));
    kept.into_iter().map(|(_, item)| item)
}

/// The mean and the standard deviation of the values that are finite.
#[multiversion(targets = "simd")]
pub fn mean_and_deviation(values: &[f32]) -> (f32, f32) {
    // Sums about one of the values lose no precision to a large mean.
    let first = values.iter().copied().find(|value| value.is_finite()).unwrap_or(f32::NAN);
    let [count, sum, squares] = sum_terms([values], |[value]| {
        let offset = value - first;
        kept_if(is_known(offset), [1.0, offset, offset * offset])
    });
    (first + (sum / count) as f32, (squares / count - (sum / count).powi(2)).sqrt() as f32)
}

/// About `count` of the values, evenly spread. An odd stride does not fall into step with the rows of most images.
pub fn subsample<T>(values: &[T], count: usize) -> impl Iterator<Item = &T> {
    values.iter().step_by((values.len() / count) | 1)
}

/// How far past the middle one of three samples the parabola through them peaks. The middle one is the highest.
#[inline]
pub fn parabolic_peak(before: f32, peak: f32, after: f32) -> f32 {
    0.5 * (before - after) / (before + after - 2.0 * peak).min(-f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_and_the_deviation_are_those_of_the_plain_sums() {
        let value = |k: usize| if k.is_multiple_of(11) { f32::NAN } else { 5000.0 + (k as f32).sin() };
        let values: Vec<f32> = (0..1003).map(value).collect();
        let known: Vec<f64> =
            values.iter().filter(|value| !value.is_nan()).map(|&value| value.into()).collect();
        let mean = known.iter().sum::<f64>() / known.len() as f64;
        let variance = known.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / known.len() as f64;
        let fast = mean_and_deviation(&values);
        assert!(
            (f64::from(fast.0) - mean).abs() < 1e-3 && (f64::from(fast.1) - variance.sqrt()).abs() < 1e-5
        );
    }

    #[test]
    fn a_parabola_peaks_at_its_vertex_and_a_plateau_in_its_middle() {
        let [before, peak, after] = [-1.0_f32, 0.0, 1.0].map(|x| 3.0 - (x - 0.25).powi(2));
        assert_eq!([parabolic_peak(before, peak, after), parabolic_peak(2.0, 2.0, 2.0)], [0.25, 0.0]);
    }
}
