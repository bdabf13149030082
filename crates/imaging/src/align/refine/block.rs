//! What one block says about its own shift.
//!
//! A block's correlations become likelihood ratios with a mean of 1 over its shifts. Between unrelated images
//! no shift is special, so the ratio at any given shift has an expectation of 1, whatever the texture.

use super::block_matching::{ByShift, SEARCH_RADIUS, SHIFTS};
use crate::fitting::Constraint;
use crate::geometry::Point;
use crate::raster::{four, larger};
use std::f32::consts::TAU;
use wide::f32x4;

/// No block counts more than fifty to one against a motion, since the density that weighs its shifts is only rough.
const LEAST_RATIO: f32 = 0.02;

/// One block, and how it matches.
pub struct Block {
    /// Its middle, in pixels of the fixed image.
    pub at: Point,
    /// The mean gradient of the image that has more detail there.
    pub contrast: f32,
    /// The correlation of the edge directions, from −1 to 1.
    pub correlations: ByShift,
    /// The correlation of the fixed block with itself. It is well under 1 if the block is smooth.
    pub self_correlation: f32,
    /// The likelihood ratios, less 1. So shifts that were not tried count as 0.
    excess: ByShift,
}

impl Block {
    pub fn new(at: Point, contrast: f32, correlations: ByShift, self_correlation: f32) -> Self {
        Self { at, contrast, correlations, self_correlation, excess: excess_of(&correlations) }
    }

    /// The likelihood ratio that the block's true shift is `shift`, give or take a standard deviation of `sigma`.
    /// Both are in pixels of the level.
    pub fn ratio(&self, shift: [f32; 2], sigma: f32) -> f32 {
        let ((_, across), (_, down)) =
            (normal_over_shifts(shift[0], sigma), normal_over_shifts(shift[1], sigma));
        let mut mass = f32x4::ZERO;
        for (row, down) in self.excess.iter().zip(bytemuck::cast::<_, [f32; 12]>(down)) {
            mass += (four(row, 0) * across[0] + four(row, 4) * across[1] + four(row, 8) * across[2]) * down;
        }
        larger(1.0 + mass.reduce_add(), LEAST_RATIO)
    }

    /// The constraint that raises [`Self::ratio`].
    pub fn constraint(&self, shift: [f32; 2], sigma: f32) -> Constraint {
        let ((xs, across), (ys, down)) =
            (normal_over_shifts(shift[0], sigma), normal_over_shifts(shift[1], sigma));
        let down: [f32; 12] = bytemuck::cast(down);
        let ys: [f32; 12] = bytemuck::cast(ys);
        let mut columns = [[f32x4::ZERO; 3]; 3];
        for (y, row) in self.excess.iter().enumerate().filter(|&(y, _)| down[y] > 1e-4) {
            for (k, column) in columns.iter_mut().enumerate() {
                let term = four(row, 4 * k) * down[y];
                *column = [column[0] + term, column[1] + term * ys[y], column[2] + term * (ys[y] * ys[y])];
            }
        }
        let mut sums = [f32x4::ZERO; 6];
        for k in 0..3 {
            let ([plain, by_y, by_yy], x) = (columns[k].map(|column| column * across[k]), xs[k]);
            let terms = [plain, plain * x, by_y, plain * x * x, by_y * x, by_yy];
            sums = std::array::from_fn(|n| sums[n] + terms[n]);
        }
        let [mass, x, y, xx, xy, yy] = sums.map(f32x4::reduce_add);
        let ratio = larger(1.0 + mass, LEAST_RATIO);

        // The mean and the covariance of the posterior give the gradient and the curvature of the log ratio.
        let (x, y) = (x / ratio, y / ratio);
        let curvature =
            [1.0 - (1.0 + xx) / ratio + x * x, x * y - xy / ratio, 1.0 - (1.0 + yy) / ratio + y * y];
        /// The odds against a block's matching at all, before it is looked at.
        const ODDS_AGAINST: f32 = 2.0;
        /// A block with no one peak still holds back the step by this share of what a sharp peak does.
        const LEAST_CURVATURE: f32 = 0.15;
        let weight = ratio / (ratio + ODDS_AGAINST) / sigma;
        let hessian = with_clamped_eigenvalues(curvature, LEAST_CURVATURE)
            .map(|entry| f64::from(entry * weight / sigma));
        Constraint { at: self.at, hessian, gradient: [x, y].map(|slope| f64::from(slope * weight)) }
    }

    /// The largest likelihood ratio that holds on both sides of `shift`, three pixels along some line.
    ///
    /// It is large on a straight edge (the aperture problem). Any two long outlines can be laid on each other,
    /// so such a match says little.
    pub fn ridge_ratio(&self, shift: [f32; 2]) -> f32 {
        const WAYS: [[i32; 2]; 8] = [[3, 0], [3, 1], [2, 2], [1, 3], [0, 3], [-1, 3], [-2, 2], [-3, 1]];
        let [x, y] = shift.map(|shift| (shift + SEARCH_RADIUS as f32 + 0.5) as i32);
        let ratio = |x: i32, y: i32| {
            1.0 + self.excess.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(0.0)
        };
        WAYS.iter().map(|[dx, dy]| -larger(-ratio(x + dx, y + dy), -ratio(x - dx, y - dy))).fold(0.0, larger)
    }

    /// The best correlation at the four whole shifts around `shift`.
    pub fn correlation(&self, shift: [f32; 2]) -> f32 {
        let [x, y] = shift.map(|shift| ((shift + SEARCH_RADIUS as f32) as usize).min(SHIFTS - 2));
        (0..4).map(|k| self.correlations[y + k / 2][x + k % 2]).fold(-1.0, larger)
    }
}

/// The offsets of the tried shifts from `shift`, in standard deviations, and a normal density over them.
#[inline]
fn normal_over_shifts(shift: f32, sigma: f32) -> ([f32x4; 3], [f32x4; 3]) {
    let (mut offsets, mut density, scale) = ([f32x4::ZERO; 3], [f32x4::ZERO; 3], sigma.recip());
    for k in 0..3 {
        offsets[k] =
            (f32x4::from([0.0, 1.0, 2.0, 3.0]) + ((4 * k) as f32 - SEARCH_RADIUS as f32 - shift)) * scale;
        density[k] = bell(offsets[k] * offsets[k]) * (TAU.sqrt().recip() * scale);
    }
    (offsets, density)
}

/// e^(−t/2), to within 1% of its peak, as the 64th power of a line. The slope is near 1/128.
#[inline]
fn bell(t: f32x4) -> f32x4 {
    (0..6).fold((f32x4::ONE - t * (1.0 / 129.5)).fast_max(f32x4::splat(0.5)), |power, _| power * power)
}

/// Turns a correlation r into (1 − 0.6 r)⁻¹⁶, and scales those to a mean of 1.
///
/// For a small r this is e^(10 r): a faint match among the 40 or so independent numbers of a block. It rises
/// more steeply as r nears 1, where there is little noise.
fn excess_of(correlations: &ByShift) -> ByShift {
    const SLOPE: f32 = 0.6;
    let tried = [f32x4::ONE, f32x4::ONE, f32x4::from([1.0, 0.0, 0.0, 0.0])];
    let mut ratios = [[f32x4::ZERO; 3]; SHIFTS];
    let mut total = f32x4::ZERO;
    for (ratios, row) in ratios.iter_mut().zip(correlations) {
        for k in 0..3 {
            ratios[k] = (0..4).fold(tried[k] / (1.0 - four(row, 4 * k) * SLOPE), |power, _| power * power);
            total += ratios[k];
        }
    }
    let scale = (SHIFTS * SHIFTS) as f32 / total.reduce_add();
    ratios.map(|row| bytemuck::cast::<[f32x4; 3], _>(std::array::from_fn(|k| row[k] * scale - tried[k])))
}

/// The symmetric matrix with the entries xx, xy and yy, with its eigenvalues held between `floor` and 1.
fn with_clamped_eigenvalues([xx, xy, yy]: [f32; 3], floor: f32) -> [f32; 3] {
    let (middle, half) = ((xx + yy) / 2.0, (xx - yy) / 2.0);
    let radius = (half * half + xy * xy).sqrt();
    let [low, high] = [middle - radius, middle + radius].map(|value| value.clamp(floor, 1.0));
    let (middle, shrink) = ((high + low) / 2.0, (high - low) / (2.0 * radius + 1e-9));
    [middle + half * shrink, xy * shrink, middle - half * shrink]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correlation(x: usize, y: usize) -> f32 {
        0.8 * (-((x as f32 - 4.6).powi(2) + (y as f32 - 3.2).powi(2)) / 5.0).exp()
    }

    /// The ratio from its definition: a Gaussian mean of the normalized (1 − 0.6 r)⁻¹⁶.
    fn plain_ratio(shift: [f32; 2], sigma: f32) -> f32 {
        let places = || (0..SHIFTS * SHIFTS).map(|k| (k % SHIFTS, k / SHIFTS));
        let odds = |(x, y)| (1.0 - 0.6 * correlation(x, y)).powi(-16);
        let mean = places().map(odds).sum::<f32>() / (SHIFTS * SHIFTS) as f32;
        let density = |at: usize, axis: usize| {
            (-0.5 * ((at as f32 - SEARCH_RADIUS as f32 - shift[axis]) / sigma).powi(2)).exp()
                / (TAU.sqrt() * sigma)
        };
        1.0 + places().map(|(x, y)| (odds((x, y)) / mean - 1.0) * density(x, 0) * density(y, 1)).sum::<f32>()
    }

    #[test]
    fn the_ratio_is_the_plain_sum_and_the_constraint_points_up_its_slope() {
        let block = Block::new(
            [0.0; 2],
            1.0,
            std::array::from_fn(|y| std::array::from_fn(|x| correlation(x, y))),
            1.0,
        );
        for sigma in [0.7, 2.0] {
            let ratio = plain_ratio([0.0; 2], sigma);
            assert!((block.ratio([0.0; 2], sigma) / ratio - 1.0).abs() < 0.02);
            // The gradient is that of the log of the ratio plus the odds against a match.
            for (fast, nudge) in
                block.constraint([0.0; 2], sigma).gradient.into_iter().zip([[0.01, 0.0], [0.0, 0.01]])
            {
                let plain = (plain_ratio(nudge, sigma) - ratio) / 0.01 / (ratio + 2.0);
                assert!((fast as f32 / plain - 1.0).abs() < 0.05, "{fast} and {plain}");
            }
        }
    }
}
