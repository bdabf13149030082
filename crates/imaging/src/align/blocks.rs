//! Block matching: how well each block of the fixed image matches the moving image at every nearby shift.
//!
//! A block's correlations become likelihood ratios with a mean of 1 over its shifts. Between unrelated images
//! no shift is special, so the ratio at any given shift has an expectation of 1, whatever the texture.

use super::edges::Edges;
use super::fit::Constraint;
use super::plane::{combine, larger, square_sums};
use crate::geometry::Point;
use crate::resampling::spline::four;
use std::f32::consts::TAU;
use wide::{f32x4, i16x8, i32x4};

/// The side of a block, in pixels of its level.
pub const SIDE: usize = 8;
/// The longest shift that is tried along each axis, in the same pixels.
pub const REACH: usize = 4;
/// The count of shifts along each axis.
pub const SHIFTS: usize = 2 * REACH + 1;
/// The whole number that stands for a direction of length 1.
const UNIT: f32 = 2048.0;

/// No block counts more than fifty to one against a motion, since the density that weighs its shifts is only rough.
const LEAST_RATIO: f32 = 0.02;

/// A number for each shift. Each row is padded to three vectors.
pub type ByShift = [[f32; 12]; SHIFTS];

/// One block, and how it matches.
pub struct Block {
    /// Its middle, in pixels of the fixed image.
    pub at: Point,
    /// The mean gradient of the image that has more detail there.
    pub contrast: f32,
    /// The correlation of the edge directions, from −1 to 1.
    pub correlations: ByShift,
    /// The correlation of the fixed block with itself. It is well under 1 if the block is smooth.
    pub ceiling: f32,
    /// The likelihood ratios, less 1. So shifts that were not tried count as 0.
    excess: ByShift,
}

/// The moving image's edges, resampled onto a rectangle of a level of the fixed image.
pub struct Target {
    pub edges: Edges,
    /// The two parts of each direction side by side, as whole numbers.
    packed: Vec<i16>,
    /// One over the length of the block that starts at each pixel, once its mean is taken off.
    scales: Vec<f32>,
}

/// Added to a block's squared length, so that a block whose directions hardly vary correlates with nothing.
const PLAIN: f32 = 0.3;

impl Target {
    pub fn new(edges: Edges) -> Self {
        let ([re, im], width) = (&edges.directions, edges.width);
        let mut packed = vec![0; 2 * re.len()];
        for (k, lanes) in packed.chunks_exact_mut(8).enumerate() {
            lanes.copy_from_slice(pack(four(re, 4 * k), four(im, 4 * k)).as_array());
        }
        let sums = |plane| square_sums(plane, width, SIDE);
        let square = |re: f32, im: f32| re * re + im * im;
        let means = combine(&sums(re.clone()), &sums(im.clone()), square);
        let scales = combine(&sums(combine(re, im, square)), &means, |total, mean| {
            1.0 / (total - mean / (SIDE * SIDE) as f32 + PLAIN).sqrt()
        });
        Self { edges, packed, scales }
    }
}

#[inline]
fn pack(re: f32x4, im: f32x4) -> i16x8 {
    let [re, im] = [re, im].map(|part| (part * UNIT).fast_trunc_int());
    bytemuck::cast((re & i32x4::splat(0xffff)) | (im << 16))
}

/// The 64 numbers of the block whose first pixel is (x, y).
#[inline]
fn block_of(plane: &[f32], width: usize, [x, y]: [usize; 2]) -> [f32x4; 16] {
    std::array::from_fn(|k| four(plane, (y + k / 2) * width + x + k % 2 * 4))
}

fn mean(block: &[f32x4; 16]) -> f32 {
    block.iter().fold(f32x4::ZERO, |sum, lanes| sum + *lanes).reduce_add() / 64.0
}

/// The mean gradient on a block, unless a third of it has no data.
pub fn contrast_of(edges: &Edges, corner: [usize; 2]) -> Option<f32> {
    let (mut sum, mut count) = (f32x4::ZERO, f32x4::ZERO);
    for strengths in &block_of(&edges.strength, edges.width, corner) {
        let has_data = !strengths.is_nan();
        (sum, count) = (sum + (has_data & *strengths), count + (has_data & f32x4::ONE));
    }
    let count = count.reduce_add();
    (count > 0.67 * (SIDE * SIDE) as f32).then(|| sum.reduce_add() / count)
}

/// The correlations of the block of `fixed` that starts at `corner` with `target` around `target_corner`,
/// and its correlation with itself.
pub fn correlate(
    fixed: &Edges,
    corner: [usize; 2],
    target: &Target,
    target_corner: [usize; 2],
) -> (ByShift, f32) {
    let mut parts = [
        block_of(&fixed.directions[0], fixed.width, corner),
        block_of(&fixed.directions[1], fixed.width, corner),
    ];
    for part in &mut parts {
        let mean = f32x4::splat(mean(part));
        part.iter_mut().for_each(|lanes| *lanes -= mean);
    }
    let [re, im] = &parts;
    let length = (64.0 * mean(&std::array::from_fn(|k| re[k] * re[k] + im[k] * im[k])) + PLAIN).sqrt();
    let template: [i16x8; 16] = std::array::from_fn(|k| pack(re[k], im[k]));

    let width = target.edges.width;
    let first = (target_corner[1] - REACH) * width + target_corner[0] - REACH;
    let mut window = [[0; 2 * (SIDE + 2 * REACH)]; SIDE + 2 * REACH];
    for (y, row) in window.iter_mut().enumerate() {
        row.copy_from_slice(&target.packed[2 * (first + y * width)..][..2 * (SIDE + 2 * REACH)]);
    }
    let mut correlations = [[0.0; 12]; SHIFTS];
    for (dy, row) in correlations.iter_mut().enumerate() {
        // A whole row of shifts at once shares the loads.
        let mut sums = [i32x4::ZERO; 12];
        for (halves, line) in template.chunks_exact(2).zip(&window[dy..]) {
            let seen = |x: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&line[2 * x..][..8]));
            for (dx, sum) in sums[..SHIFTS].iter_mut().enumerate() {
                *sum += halves[0].dot(seen(dx)) + halves[1].dot(seen(dx + 4));
            }
        }
        for (k, lanes) in row.chunks_exact_mut(4).enumerate() {
            let [a, b, c, d] = i32x4::transpose([0, 1, 2, 3].map(|lane| sums[4 * k + lane]));
            let scales = four(&target.scales, first + dy * width + 4 * k);
            let found = (a + b + c + d).round_float() * scales * (1.0 / (length * UNIT * UNIT));
            lanes.copy_from_slice(found.as_array());
        }
    }
    (correlations, 1.0 - PLAIN / (length * length))
}

impl Block {
    pub fn new(at: Point, contrast: f32, correlations: ByShift, ceiling: f32) -> Self {
        Self { at, contrast, correlations, ceiling, excess: excess_of(&correlations) }
    }

    /// The likelihood ratio of the block's lying within about `spread` of `shift`. Both are in pixels of the level.
    pub fn ratio(&self, shift: [f32; 2], spread: f32) -> f32 {
        let ((_, across), (_, down)) =
            (normal_over_shifts(shift[0], spread), normal_over_shifts(shift[1], spread));
        let mut mass = f32x4::ZERO;
        for (row, down) in self.excess.iter().zip(bytemuck::cast::<_, [f32; 12]>(down)) {
            mass += (four(row, 0) * across[0] + four(row, 4) * across[1] + four(row, 8) * across[2]) * down;
        }
        larger(1.0 + mass.reduce_add(), LEAST_RATIO)
    }

    /// The constraint that raises [`Self::ratio`].
    pub fn constraint(&self, shift: [f32; 2], spread: f32) -> Constraint {
        let ((xs, across), (ys, down)) =
            (normal_over_shifts(shift[0], spread), normal_over_shifts(shift[1], spread));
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
        let weight = ratio / (ratio + ODDS_AGAINST) / spread;
        let stiffness = at_least(curvature, LEAST_CURVATURE).map(|entry| f64::from(entry * weight / spread));
        Constraint { at: self.at, stiffness, pull: [x, y].map(|pull| f64::from(pull * weight)) }
    }

    /// The largest likelihood ratio that holds on both sides of `shift`, three pixels along some line.
    ///
    /// It is large on a straight edge. Any two long outlines can be laid on each other, so such a match
    /// says little.
    pub fn ridge(&self, shift: [f32; 2]) -> f32 {
        const WAYS: [[i32; 2]; 8] = [[3, 0], [3, 1], [2, 2], [1, 3], [0, 3], [-1, 3], [-2, 2], [-3, 1]];
        let [x, y] = shift.map(|shift| (shift + REACH as f32 + 0.5) as i32);
        let ratio = |x: i32, y: i32| {
            1.0 + self.excess.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(0.0)
        };
        WAYS.iter().map(|[dx, dy]| -larger(-ratio(x + dx, y + dy), -ratio(x - dx, y - dy))).fold(0.0, larger)
    }

    /// The best correlation at the four whole shifts around `shift`.
    pub fn correlation(&self, shift: [f32; 2]) -> f32 {
        let [x, y] = shift.map(|shift| ((shift + REACH as f32) as usize).min(SHIFTS - 2));
        (0..4).map(|k| self.correlations[y + k / 2][x + k % 2]).fold(-1.0, larger)
    }
}

/// The offsets of the tried shifts from `shift`, in spreads, and a normal density over them.
#[inline]
fn normal_over_shifts(shift: f32, spread: f32) -> ([f32x4; 3], [f32x4; 3]) {
    let (mut offsets, mut density, scale) = ([f32x4::ZERO; 3], [f32x4::ZERO; 3], spread.recip());
    for k in 0..3 {
        offsets[k] = (f32x4::from([0.0, 1.0, 2.0, 3.0]) + ((4 * k) as f32 - REACH as f32 - shift)) * scale;
        density[k] = bell(offsets[k] * offsets[k]) * (TAU.sqrt().recip() * scale);
    }
    (offsets, density)
}

/// e^(−t/2), to within 1% of its peak, as a power of a line.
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
fn at_least([xx, xy, yy]: [f32; 3], floor: f32) -> [f32; 3] {
    let (middle, half) = ((xx + yy) / 2.0, (xx - yy) / 2.0);
    let radius = (half * half + xy * xy).sqrt();
    let [low, high] = [middle - radius, middle + radius].map(|value| value.clamp(floor, 1.0));
    let (middle, shrink) = ((high + low) / 2.0, (high - low) / (2.0 * radius + 1e-9));
    [middle + half * shrink, xy * shrink, middle - half * shrink]
}
