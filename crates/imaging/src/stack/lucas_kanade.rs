//! One Gauss-Newton step towards the least squared difference between a frame and the template (Lucas and Kanade, 1981).
//!
//! The frames of a stack come from one instrument, so one gain serves the whole image. Each tile has its own
//! offset, for uneven light, and its own weight, which falls where the tile disagrees.

use crate::fitting::{Constraint, Jackknife, simplest_sufficient};
use crate::geometry::{Matrix, Model, Rect};
use crate::raster::{Image, LANES, four, is_known, kept_if};
use crate::statistics::quantile;
use multiversion::multiversion;
use std::ops::Range;
use wide::f32x4;

/// The side of a tile, in pixels. Its errors are then nearly independent of its neighbours'.
pub const TILE: usize = 12;
/// A more general model must move the image by this many pixels, as a root mean square. Less is not worth its noise.
const VISIBLE: f64 = 0.1;
/// Noisy frames are given a stretch, a shear or a tilt only from this many pixels. A scanning microscope shears
/// each frame slightly and differently, and fitting that in every later frame would add more error than it removes.
const VISIBLE_IN_NOISE: f64 = 1.0;

/// A more general model must correct by this many of its standard errors. A pair needs fewer, but a movie has
/// thousands of frames, and a model that one frame takes is kept for all the later ones.
const STANDARD_ERRORS: f64 = 4.0;

/// How much more general a model a step may take than it was given.
#[derive(Clone, Copy, PartialEq)]
pub struct Growth {
    pub up_to: Model,
    /// For noisy frames, and scenes that are changing.
    pub is_cautious: bool,
}

impl Growth {
    pub const NONE: Self = Self { up_to: Model::Translation, is_cautious: false };
}

/// The outcome of [`lucas_kanade_step`].
pub struct Update {
    /// Takes a pixel of the template to where the frame shows it.
    pub matrix: Matrix,
    pub model: Model,
    /// How far it moves the image, as a root mean square in pixels.
    pub length: f64,
    /// The standard error of its shift, in pixels.
    pub error: f64,
    /// Its standard error at the corners, judged by how far the parts of the frame disagree. It may be infinite.
    pub regional_error: f64,
    /// The correlation of the two images' detail, before the step.
    pub correlation: f64,
}

/// Sums of products over one tile, about its means. `t` is the template, `g` its gradient, and `f` the frame.
struct Tile {
    centre: [f64; 2],
    tt: f64,
    tf: f64,
    ff: f64,
    gt: [f64; 2],
    gf: [f64; 2],
    /// The entries xx, xy and yy.
    gg: [f64; 3],
    /// The product of `g` with the frame's gradient, and with itself. Only the second holds the template's noise.
    slopes: [f64; 2],
}

/// The count of the sums that make a [`Tile`].
const SUMS: usize = 16;

/// For each of a tile's sums, its part in each column of some `rows`, from column 1 on.
///
/// The last columns are padding, so that whole vectors can be stored.
#[multiversion(targets = "simd")]
fn sum_columns(template: &Image, frame: &Image, rows: Range<usize>, columns: &mut [Vec<f32>; SUMS]) {
    let width = template.width();
    for left in (0..columns[0].len()).step_by(LANES) {
        let mut sums = [[0.0; LANES]; SUMS];
        for start in rows.clone().map(|y| y * width + left + 1) {
            let [t, across, down] = with_slopes(template.data(), start, width);
            let [f, frame_across, frame_down] = with_slopes(frame.data(), start, width);
            for lane in 0..LANES {
                let (t, f, x, y) = (t[lane], f[lane], across[lane], down[lane]);
                let cross = x * frame_across[lane] + y * frame_down[lane];
                let [n, t, f, x, y, cross] = kept_if(is_known(t + f + cross), [1.0, t, f, x, y, cross]);
                let terms = [
                    n,
                    t,
                    f,
                    x,
                    y,
                    cross,
                    t * t,
                    t * f,
                    f * f,
                    x * t,
                    y * t,
                    x * f,
                    y * f,
                    x * x,
                    x * y,
                    y * y,
                ];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| sum[lane] += term);
            }
        }
        columns
            .iter_mut()
            .zip(sums)
            .for_each(|(column, sums)| column[left..][..LANES].copy_from_slice(&sums));
    }
}

/// Some pixels from index `start` on, and their slopes across and down. Past the image's end they are NaN.
#[inline(always)]
fn with_slopes(pixels: &[f32], start: usize, width: usize) -> [[f32; LANES]; 3] {
    #[cold]
    fn padded(pixels: &[f32], first: usize) -> [f32; LANES] {
        std::array::from_fn(|lane| pixels.get(first + lane).copied().unwrap_or(f32::NAN))
    }
    let from = |first: usize| match pixels.get(first..).and_then(<[f32]>::first_chunk) {
        Some(&lanes) => lanes,
        None => padded(pixels, first),
    };
    let slopes = |before: [f32; LANES], after: [f32; LANES]| {
        std::array::from_fn(|lane| (after[lane] - before[lane]) * 0.5)
    };
    [from(start), slopes(from(start - 1), from(start + 1)), slopes(from(start - width), from(start + width))]
}

/// The tiles in which at least a third of the pixels have data in both images.
fn tiles_of(template: &Image, frame: &Image) -> Vec<Tile> {
    let [width, height] = template.size();
    let starts = |length: usize| (1..length.saturating_sub(4)).step_by(TILE);
    let mut columns = std::array::from_fn(|_| vec![0.0; width.saturating_sub(2).next_multiple_of(LANES)]);
    let mut tiles = Vec::with_capacity(starts(width).len() * starts(height).len());
    for top in starts(height) {
        sum_columns(template, frame, top..(top + TILE).min(height - 1), &mut columns);
        for left in starts(width) {
            let fours = TILE.min(width - 4 - left).div_ceil(4);
            let mut sums = [0.0; SUMS];
            for (sum, column) in sums.iter_mut().zip(&columns) {
                let lanes = (0..fours).fold(f32x4::ZERO, |lanes, at| lanes + four(column, left - 1 + 4 * at));
                *sum = f64::from(lanes.reduce_add());
            }
            tiles.extend(Tile::new(sums, [left, top]));
        }
    }
    tiles
}

impl Tile {
    /// `None` if over two thirds of it have no data.
    fn new(sums: [f64; SUMS], [left, top]: [usize; 2]) -> Option<Self> {
        let [n, t, f, x, y, cross, tt, tf, ff, xt, yt, xf, yf, xx, xy, yy] = sums;
        let about = |product: f64, a: f64, b: f64| product - a * b / n;
        (n >= (TILE * TILE / 3) as f64).then(|| Self {
            centre: [left, top].map(|start| start as f64 + (TILE - 1) as f64 / 2.0),
            tt: about(tt, t, t),
            tf: about(tf, t, f),
            ff: about(ff, f, f),
            gt: [about(xt, x, t), about(yt, y, t)],
            gf: [about(xf, x, f), about(yf, y, f)],
            gg: [about(xx, x, x), about(xy, x, y), about(yy, y, y)],
            slopes: [cross, xx + yy],
        })
    }

    /// The squared difference that is left between the frame and `gain` times the template.
    fn misfit(&self, gain: f64) -> f64 {
        (self.ff - 2.0 * gain * self.tf + gain * gain * self.tt).max(0.0)
    }

    fn constraint(&self, gain: f64, weight: f64) -> Constraint {
        let gradient = [0, 1].map(|axis| weight * (gain * self.gt[axis] - self.gf[axis]));
        Constraint { at: self.centre, hessian: self.gg.map(|entry| weight * entry), gradient }
    }
}

/// What the tiles say of the motion between a template and a frame that lies on its pixels.
pub struct Measurement {
    /// They ask for `slope_gain` times the true displacement.
    constraints: Vec<Constraint>,
    slope_gain: f64,
    /// The correlation of the two images' detail.
    pub correlation: f64,
}

impl Measurement {
    /// The constraints on the displacement itself, whose measure is a log likelihood.
    pub fn likelihoods(&self) -> impl Iterator<Item = Constraint> {
        /// A tile's weight is one over twice its misfit. Smoothing makes about ten of its pixels err as one.
        const INDEPENDENT: f64 = 2.0 * (TILE * TILE) as f64 / 10.0;
        let factor = INDEPENDENT * self.slope_gain;
        self.constraints.iter().map(move |&Constraint { at, hessian, gradient }| Constraint {
            at,
            hessian: hessian.map(|entry| entry * factor * self.slope_gain),
            gradient: gradient.map(|slope| slope * factor),
        })
    }
}

/// `None` if the images share too little detail.
pub fn measure(template: &Image, frame: &Image) -> Option<Measurement> {
    /// The correction for noise in the template lengthens a step by at most one over this.
    const LEAST_SHARED: f64 = 0.5;
    let tiles = tiles_of(template, frame);
    let total = |of: fn(&Tile) -> f64| tiles.iter().map(of).sum::<f64>();
    let (tt, tf, ff) = (total(|tile| tile.tt), total(|tile| tile.tf), total(|tile| tile.ff));
    let gain = Some(tf / tt).filter(|&gain| gain > 0.0)?;
    let weights =
        robust_weights(tiles.iter().map(|tile| tile.misfit(gain)).collect(), ff / tiles.len() as f64);
    let weighted = || tiles.iter().zip(weights.iter().copied());
    let constraints: Vec<Constraint> =
        weighted().map(|(tile, weight)| tile.constraint(gain, weight)).collect();

    // Noise inflates the template's own gradient, and would shorten the step. So the step is divided by the part of
    // that gradient which the frame shares.
    let [shared, all] = [0, 1].map(|k| weighted().map(|(tile, weight)| weight * tile.slopes[k]).sum::<f64>());
    let slope_gain = (shared / all).max(LEAST_SHARED * gain);
    Some(Measurement { constraints, slope_gain, correlation: tf / (tt * ff).sqrt() })
}

/// Whether a frame matches `template` better `after` a move than `before` it, in every part and not just in total.
///
/// A frame that lay wrongly gains everywhere. An outline that shrinks to one side gains there, and loses on the other.
pub fn gains_throughout(template: &Image, before: &Image, after: &Image) -> bool {
    /// The frame is cut into this many parts along each side.
    const PARTS: usize = 3;
    /// Chance lets some parts lose, by up to this share of what the others gain.
    const CHANCE_LOSS: f64 = 0.2;
    let mut gains = [[0.0; PARTS]; PARTS];
    for (frame, sign) in [(before, -1.0), (after, 1.0)] {
        for tile in tiles_of(template, frame) {
            let [x, y] =
                [0, 1].map(|k| (PARTS * tile.centre[k] as usize / template.size()[k]).min(PARTS - 1));
            gains[y][x] += sign * tile.tf / (tile.tt + tile.ff + 1e-3);
        }
    }
    let total = |sign: f64| gains.as_flattened().iter().map(|gain| (sign * gain).max(0.0)).sum::<f64>();
    total(-1.0) < CHANCE_LOSS * total(1.0)
}

/// The step that brings `frame` nearer to `template`, on whose pixels it lies. It is of `model`, or by `growth`
/// of a more general one that the tiles prove. `None` if the images share too little detail.
pub fn lucas_kanade_step(template: &Image, frame: &Image, model: Model, growth: Growth) -> Option<Update> {
    let Measurement { constraints, slope_gain, correlation } = measure(template, frame)?;
    let (whole, most_general) = (Rect::of_image(template.size()), model.max(growth.up_to));
    let (fit, corners) =
        (Jackknife::new(&constraints, most_general, &whole), Vec::from_iter(whole.lattice(2)));
    let regional_error = |model| fit.standard_error(model, &corners) / slope_gain;
    let steps = Model::NESTED.map(|model| fit.equations.solve(model).filter(|_| model <= most_general));
    let correction = |simple: Model, general: Model| match (steps[simple as usize], steps[general as usize]) {
        (Some(simple), Some(general)) => general.minus(&simple).length() / slope_gain,
        _ => 0.0,
    };
    let uncertainty = |general: Model| {
        let visible =
            if growth.is_cautious && general > Model::Similarity { VISIBLE_IN_NOISE } else { VISIBLE };
        // Most steps correct by so little that their error need not be found.
        let is_slight = correction(model, general) < visible;
        if is_slight { f64::INFINITY } else { visible.max(STANDARD_ERRORS * regional_error(general)) }
    };
    let step = steps[simplest_sufficient(model..=most_general, correction, uncertainty) as usize]?;
    let update = Update {
        matrix: step.applied_to(&Matrix::IDENTITY, slope_gain.recip()),
        model: step.model,
        length: step.length_at(&constraints) / slope_gain,
        error: step.shift_error(&constraints) / slope_gain,
        regional_error: regional_error(step.model),
        correlation,
    };
    (update.length + update.error).is_finite().then_some(update)
}

/// The inverse of each tile's misfit, which is right for photon noise and gives little weight to a subject that moves.
/// The median misfit, and a share of a tile's `usual` variance, keep a flat tile from counting without bound.
fn robust_weights(misfits: Vec<f64>, usual: f64) -> Vec<f64> {
    /// Interpolation leaves about this share of the variance even between clean frames.
    const FLOOR: f64 = 0.01;
    let median = quantile(misfits.clone(), 0.5);
    misfits.into_iter().map(|misfit| (misfit + median + FLOOR * usual).recip()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_s_sums_are_the_plain_ones_over_the_pixels_that_have_data() {
        let template = Image::from_fn(20, 20, |x, y| ((x * x + 3 * y * y) as f32).sin());
        let frame =
            Image::from_fn(20, 20, |x, y| if y == 13 { f32::NAN } else { ((2 * x * x + y) as f32).cos() });
        // The slopes of row 12 need row 13.
        let pixels = || (1..12).flat_map(|y| (1..13).map(move |x| (x, y)));
        let t = |(x, y)| f64::from(template.at(x, y));
        let f = |(x, y)| f64::from(frame.at(x, y));
        let across = |(x, y): (usize, usize)| (t((x + 1, y)) - t((x - 1, y))) / 2.0;
        let down = |(x, y): (usize, usize)| (t((x, y + 1)) - t((x, y - 1))) / 2.0;
        type Term<'a> = &'a dyn Fn((usize, usize)) -> f64;
        let about_means = |a: Term, b: Term| {
            pixels().map(|at| a(at) * b(at)).sum::<f64>()
                - pixels().map(a).sum::<f64>() * pixels().map(b).sum::<f64>() / 132.0
        };
        let tile = &tiles_of(&template, &frame)[0];
        let sums: [(f64, Term, Term); 6] = [
            (tile.tt, &t, &t),
            (tile.tf, &t, &f),
            (tile.ff, &f, &f),
            (tile.gt[0], &across, &t),
            (tile.gf[1], &down, &f),
            (tile.gg[1], &across, &down),
        ];
        assert!(sums.iter().all(|&(fast, a, b)| (fast - about_means(a, b)).abs() < 1e-4));
    }
}
