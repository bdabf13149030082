//! One Gauss-Newton step towards the least squared difference between a frame and the mean of others.
//!
//! The frames of a stack come from one instrument, so one gain serves the whole image. Each tile has its own
//! offset, for uneven light, and its own weight, which falls where the tile disagrees.

use crate::geometry::{Matrix, Model};
use crate::linear::Cholesky;
use crate::raster::Image;
use crate::resampling::spline::four;
use wide::f32x4;

/// The side of a tile, in pixels. Its errors are then nearly independent of its neighbours'.
const TILE: usize = 12;
/// A freer model must lower the squared error by this many times what chance would, for each further parameter.
const SIGNIFICANT: f64 = 20.0;
/// It must also move the image by this many pixels, as a root mean square. Less is not worth its noise.
const VISIBLE: f64 = 0.1;
/// Noisy frames are given a stretch, a shear or a tilt only from this many pixels. A scanning microscope shears
/// each frame slightly and differently, and fitting that in every later frame would add more error than it removes.
const VISIBLE_IN_NOISE: f64 = 1.0;
const MODELS: [Model; 5] =
    [Model::Translation, Model::Rigid, Model::Similarity, Model::Affine, Model::Projective];

/// Whether a step may be of a freer model than it was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    None,
    /// For noisy frames, and scenes that are changing.
    Cautious,
    Free,
}

/// The outcome of [`step`].
pub struct Step {
    /// Takes a pixel of the mean to where the frame shows it.
    pub matrix: Matrix,
    pub model: Model,
    /// How far it moves the image, as a root mean square in pixels.
    pub length: f64,
    /// The standard error of its shift, in pixels.
    pub error: f64,
    /// The correlation of the two images' detail, before the step.
    pub correlation: f64,
}

/// Sums of products over one tile, about its means. `t` is the mean of frames, `g` its gradient, and `f` the frame.
struct Tile {
    centre: [f64; 2],
    tt: f64,
    tf: f64,
    ff: f64,
    gt: [f64; 2],
    gf: [f64; 2],
    gg: [[f64; 2]; 2],
    /// The product of `g` with the frame's gradient, and with itself. Only the second holds the mean's noise.
    slopes: [f64; 2],
}

/// Four pixels from index `at` on, with their slopes across and down.
#[inline(always)]
fn with_slopes(image: &Image, at: usize) -> (f32x4, f32x4, f32x4) {
    let (pixels, width) = (image.data(), image.width());
    let (across, down) =
        (four(pixels, at + 1) - four(pixels, at - 1), four(pixels, at + width) - four(pixels, at - width));
    (four(pixels, at), across * 0.5, down * 0.5)
}

impl Tile {
    /// `None` if most of it has no data.
    #[inline(never)]
    fn new(mean: &Image, frame: &Image, [left, top]: [usize; 2]) -> Option<Self> {
        let width = mean.width();
        let mut sums = [f32x4::ZERO; 16];
        for y in top..(top + TILE).min(mean.height() - 1) {
            for at in (y * width + left..y * width + (left + TILE).min(width - 4)).step_by(4) {
                let ((t, x, y), (f, fx, fy)) = (with_slopes(mean, at), with_slopes(frame, at));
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
            gg: [[about(xx, x, x), about(xy, x, y)], [about(xy, x, y), about(yy, y, y)]],
            slopes: [cross, xx + yy],
        })
    }
}

/// The step that brings `frame` nearer to `mean`, on whose pixels it lies. It is of `model`, or by `growth`
/// of a freer one that fits clearly better. `None` if the images share too little detail.
pub fn step(mean: &Image, frame: &Image, model: Model, growth: Growth) -> Option<Step> {
    let starts = |length: usize| (1..length.saturating_sub(4)).step_by(TILE);
    let corners = starts(mean.height()).flat_map(|top| starts(mean.width()).map(move |left| [left, top]));
    let tiles: Vec<Tile> = corners.filter_map(|corner| Tile::new(mean, frame, corner)).collect();
    let total = |of: fn(&Tile) -> f64| tiles.iter().map(of).sum::<f64>();
    let (tt, tf, ff) = (total(|tile| tile.tt), total(|tile| tile.tf), total(|tile| tile.ff));
    let gain = Some(tf / tt).filter(|&gain| gain > 0.0)?;
    let misfit = |tile: &Tile| (tile.ff - 2.0 * gain * tile.tf + gain * gain * tile.tt).max(0.0);
    let weights = weights(&tiles.iter().map(misfit).collect::<Vec<_>>(), ff / tiles.len() as f64);

    // The parameters act about the centre, in units of the image's radius, and so are of one size.
    let centre = mean.centre();
    let radius = centre[0].hypot(centre[1]);
    let jacobian = |tile: &Tile| jacobian([0, 1].map(|axis| (tile.centre[axis] - centre[axis]) / radius));
    let pull = |tile: &Tile| [0, 1].map(|axis| gain * tile.gt[axis] - tile.gf[axis]);
    let (mut hessian, mut gradient, mut slopes) = ([[0.0; 8]; 8], [0.0; 8], [0.0; 2]);
    for (tile, weight) in tiles.iter().zip(&weights) {
        let jacobian = jacobian(tile);
        for (i, &column) in jacobian.iter().enumerate() {
            gradient[i] += weight * dot(column, pull(tile));
            let pushed = tile.gg.map(|row| weight * dot(row, column));
            (0..=i).for_each(|j| hessian[i][j] += dot(pushed, jacobian[j]));
        }
        slopes = [0, 1].map(|k| slopes[k] + weight * tile.slopes[k]);
    }
    // Noise in the mean inflates its own gradient, and would shorten the step. The floor keeps a step finite.
    let sharpness = (slopes[0] / slopes[1]).max(0.5 * gain);
    // Each model uses the first few parameters, so one factor solves them all.
    let factor = Cholesky::new(hessian);
    let whitened = factor.whiten(gradient);
    let solve = |count| {
        Some(factor.solve(&whitened, count)).filter(|params| params.iter().all(|param| param.is_finite()))
    };
    let flow = |tile: &Tile, params: &[f64; 8]| {
        let jacobian = jacobian(tile);
        [0, 1].map(|axis| (0..8).map(|k| jacobian[k][axis] * params[k]).sum::<f64>())
    };
    // What a parameter would gain by chance, judged by how far the tiles still disagree after a fit.
    let scatter = |params: &[f64; 8]| {
        let left = |(tile, weight): (&Tile, &f64)| {
            let rest =
                [0, 1].map(|axis| weight * (pull(tile)[axis] - dot(tile.gg[axis], flow(tile, params))));
            dot(rest, rest)
        };
        tiles.iter().zip(&weights).map(left).sum::<f64>() / (hessian[0][0] + hessian[1][1])
    };
    let length = |params: &[f64; 8]| {
        let squares = tiles.iter().map(|tile| dot(flow(tile, params), flow(tile, params))).sum::<f64>();
        (squares / tiles.len() as f64).sqrt() / sharpness
    };

    let (mut model, mut params) = (model, solve(model.names().len())?);
    for [below, freer] in MODELS.windows(2).map(|pair| [pair[0], pair[1]]).filter(|_| growth != Growth::None)
    {
        let (count, more) = (model.names().len(), freer.names().len());
        // With few tiles to a parameter, the scatter after a fit says nothing.
        let Some(fit) = solve(more).filter(|_| more > count && tiles.len() >= 2 * more) else {
            continue;
        };
        let own = &whitened[below.names().len()..more];
        let is_significant =
            own.iter().map(|part| part * part).sum::<f64>() > SIGNIFICANT * own.len() as f64 * scatter(&fit);
        let distorts = more > Model::Similarity.names().len();
        let visible = if distorts && growth == Growth::Cautious { VISIBLE_IN_NOISE } else { VISIBLE };
        if is_significant && length(&std::array::from_fn(|k| fit[k] - params[k])) > visible {
            (model, params) = (freer, fit);
        }
    }
    Some(Step {
        matrix: to_matrix(params.map(|param| param / sharpness), centre, radius),
        model,
        length: length(&params),
        error: (scatter(&params) * (hessian[0][0].recip() + hessian[1][1].recip())).sqrt() / sharpness,
        correlation: tf / (tt * ff).sqrt(),
    })
}

/// The inverse of each tile's misfit, which is right for photon noise and gives little weight to a subject that moves.
/// The median misfit, and a hundredth of a tile's `usual` variance, keep a flat tile from counting without bound.
fn weights(misfits: &[f64], usual: f64) -> Vec<f64> {
    let mut sorted = misfits.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    misfits.iter().map(|misfit| (misfit + sorted[sorted.len() / 2] + 0.01 * usual).recip()).collect()
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// How a point moves with each parameter: two shifts, turn, scale, stretch, shear, and two tilts.
fn jacobian([x, y]: [f64; 2]) -> [[f64; 2]; 8] {
    [[1.0, 0.0], [0.0, 1.0], [-y, x], [x, y], [x, -y], [y, x], [-x * x, -x * y], [-x * y, -y * y]]
}

fn to_matrix(params: [f64; 8], [x, y]: [f64; 2], radius: f64) -> Matrix {
    let [_, _, turn, scale, stretch, shear, tilt_x, tilt_y] = params.map(|param| param / radius);
    let (sin, cos) = ((1.0 + scale) * turn.sin(), (1.0 + scale) * turn.cos());
    let centred = Matrix([
        [cos + stretch, shear - sin, params[0]],
        [shear + sin, cos - stretch, params[1]],
        [tilt_x / radius, tilt_y / radius, 1.0],
    ]);
    Matrix::translation([-x, -y]).then(&centred).then(&Matrix::translation([x, y]))
}
