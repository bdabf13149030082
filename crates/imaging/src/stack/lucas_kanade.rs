//! One Gauss-Newton step towards the least squared difference between a frame and the template (Lucas and Kanade, 1981).
//!
//! The frames of a stack come from one instrument, so one gain serves the whole image. Each tile has its own
//! offset, for uneven light, and its own weight, which falls where the tile disagrees.

use crate::fitting::{Constraint, Jackknife, simplest_sufficient};
use crate::geometry::{Matrix, Model, Rect};
use crate::raster::{Image, four};
use crate::statistics::quantile;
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

/// The pixels of one row of a tile, and those around them.
struct Row<'a> {
    above: &'a [f32],
    /// It starts one pixel earlier, and ends one later.
    here: &'a [f32],
    below: &'a [f32],
}

impl<'a> Row<'a> {
    /// Slicing once for the row spares a bounds check for each load.
    #[inline(always)]
    fn new(image: &'a Image, start: usize, length: usize) -> Self {
        let (pixels, width) = (image.data(), image.width());
        Self {
            above: &pixels[start - width..][..length],
            here: &pixels[start - 1..][..length + 2],
            below: &pixels[start + width..][..length],
        }
    }

    /// Four pixels from index `at` on, with their slopes across and down.
    #[inline(always)]
    fn with_slopes(&self, at: usize) -> (f32x4, f32x4, f32x4) {
        let (across, down) =
            (four(self.here, at + 2) - four(self.here, at), four(self.below, at) - four(self.above, at));
        (four(self.here, at + 1), across * 0.5, down * 0.5)
    }
}

impl Tile {
    /// `None` if over two thirds of it have no data.
    #[inline(never)]
    fn new(template: &Image, frame: &Image, [left, top]: [usize; 2]) -> Option<Self> {
        let width = template.width();
        let length = TILE.min(width - 4 - left).next_multiple_of(4);
        let mut sums = [f32x4::ZERO; 16];
        for y in top..(top + TILE).min(template.height() - 1) {
            let rows =
                [Row::new(template, y * width + left, length), Row::new(frame, y * width + left, length)];
            for at in (0..length / 4).map(|lanes| 4 * lanes) {
                let ((t, x, y), (f, fx, fy)) = (rows[0].with_slopes(at), rows[1].with_slopes(at));
                let cross = x * fx + y * fy;
                let known = (t + f + cross).is_finite();
                let (t, f, x, y) = (t & known, f & known, x & known, y & known);
                let singles = [f32x4::ONE & known, t, f, x, y, cross & known];
                let products = [t * t, t * f, f * f, x * t, y * t, x * f, y * f, x * x, x * y, y * y];
                sums[..6].iter_mut().zip(singles).for_each(|(sum, term)| *sum += term);
                sums[6..].iter_mut().zip(products).for_each(|(sum, term)| *sum += term);
            }
        }
        let [n, t, f, x, y, cross, tt, tf, ff, xt, yt, xf, yf, xx, xy, yy] =
            sums.map(|sum| f64::from(sum.reduce_add()));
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
    let starts = |length: usize| (1..length.saturating_sub(4)).step_by(TILE);
    let corners =
        starts(template.height()).flat_map(|top| starts(template.width()).map(move |left| [left, top]));
    let tiles: Vec<Tile> = corners.filter_map(|corner| Tile::new(template, frame, corner)).collect();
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
        let tile = Tile::new(&template, &frame, [1, 1]).unwrap();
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
