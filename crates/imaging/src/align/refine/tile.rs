//! Comparing two images over one tile of 8 × 8 pixels.
//!
//! Over so small a tile, nearly any change of light or of modality is a gain and an offset, and the gain
//! may be negative. The measure is therefore −½ log(1 − r²), with r the tile's correlation: the mutual
//! information of two normal variables. Tiles under a cloud have a low r, and so count for little.

use crate::geometry::Point;
use crate::raster::{Image, four};
use crate::resampling::spline::{sample_lattice, sample_pixels};
use wide::f32x4;

/// The side of a tile.
pub const TILE_SIDE: usize = 8;
/// The same with a border of one pixel, for the slopes.
const WIDE: usize = TILE_SIDE + 2;

/// A tile whose values have a shorter length than this is flat. Those of a whole image span about 1.
const FLAT: f32 = 1e-3;
/// No wave has slopes over √2 times as long as its values. A steeper tile has an edge in its border and only a trace
/// of it inside. That says little of the motion, and yet would outweigh all the other tiles.
const STEEPEST: f32 = 2.0;

/// One number for each pixel of a tile.
type Plane = [f32x4; TILE_SIDE * TILE_SIDE / 4];

/// The samples of one image over a tile, and their slopes, at zero mean and unit length.
pub struct Patch {
    values: Plane,
    slopes: [Plane; 2],
}

/// How the second patch should move to match the first.
pub struct Comparison {
    /// The entries xx, xy and yy of the measure's Gauss-Newton curvature.
    pub hessian: [f32; 3],
    /// The measure's gradient.
    pub gradient: [f32; 2],
}

#[inline(always)]
fn sum_of(term: impl Fn(usize) -> f32x4) -> f32 {
    (0..TILE_SIDE * TILE_SIDE / 4).fold(f32x4::ZERO, |sum, k| sum + term(k)).reduce_add()
}

#[inline]
fn inner(a: &Plane, b: &Plane) -> f32 {
    sum_of(|k| a[k] * b[k])
}

#[inline]
fn centre(plane: &mut Plane) {
    let mean = f32x4::splat(sum_of(|k| plane[k]) / (TILE_SIDE * TILE_SIDE) as f32);
    plane.iter_mut().for_each(|lanes| *lanes -= mean);
}

impl Patch {
    pub const EMPTY: Self = Self { values: [f32x4::ZERO; 16], slopes: [[f32x4::ZERO; 16]; 2] };

    /// Samples the tile around `middle`, where `map` takes its pixels into `image`.
    ///
    /// Returns false if the tile is flat, or some of it is outside the image or has no data.
    pub fn sample(&mut self, image: &Image, map: impl Fn(Point) -> Point, [x, y]: Point) -> bool {
        /// The standard deviation of a tile's columns. Four points this far out give the best affine mapping.
        const OFFSET: f64 = 2.29;
        const HALF_WIDE: f32 = (WIDE - 1) as f32 / 2.0;
        let [a, b, c, d] = [[-OFFSET, -OFFSET], [OFFSET, -OFFSET], [-OFFSET, OFFSET], [OFFSET, OFFSET]]
            .map(|[u, v]| map([x + u, y + v]));
        let across = [0, 1].map(|k| ((b[k] - a[k] + d[k] - c[k]) / (4.0 * OFFSET)) as f32);
        let down = [0, 1].map(|k| ((c[k] - a[k] + d[k] - b[k]) / (4.0 * OFFSET)) as f32);
        let first =
            [0, 1].map(|k| ((a[k] + b[k] + c[k] + d[k]) / 4.0) as f32 - HALF_WIDE * (across[k] + down[k]));
        let mut samples = [0.0; WIDE * WIDE];
        sample_lattice(image, first, [across, down], &mut samples) && self.fill(&samples)
    }

    /// The same for the tile of `image` whose first pixel is `corner`, which is not in its first row or column.
    pub fn read(&mut self, image: &Image, corner: [usize; 2]) -> bool {
        let mut samples = [0.0; WIDE * WIDE];
        sample_pixels(image, corner.map(|first| first - 1), &mut samples) && self.fill(&samples)
    }

    fn fill(&mut self, samples: &[f32; WIDE * WIDE]) -> bool {
        for k in 0..self.values.len() {
            let at = (k / 2 + 1) * WIDE + k % 2 * 4 + 1;
            let lanes = |start| four(samples, start);
            self.values[k] = lanes(at);
            self.slopes[0][k] = lanes(at + 1) - lanes(at - 1);
            self.slopes[1][k] = lanes(at + WIDE) - lanes(at - WIDE);
        }
        centre(&mut self.values);
        let length = inner(&self.values, &self.values).sqrt();
        let steepness =
            (inner(&self.slopes[0], &self.slopes[0]) + inner(&self.slopes[1], &self.slopes[1])).sqrt() * 0.5
                / length;
        if steepness.is_nan() || steepness > STEEPEST || length < FLAT {
            return false;
        }
        let (whole, half) = (f32x4::splat(1.0 / length), f32x4::splat(0.5 / length));
        self.values.iter_mut().for_each(|lanes| *lanes *= whole);
        self.slopes.as_flattened_mut().iter_mut().for_each(|lanes| *lanes *= half);
        true
    }

    /// Linearizes the measure.
    pub fn compare(&self, other: &Self) -> Comparison {
        /// Added to 1 − r², so that no perfect tile outweighs all the others.
        const NOISE_FLOOR: f32 = 0.01;
        /// The correction for noisy slopes lengthens a step by at most one over this.
        const LEAST_SHARED: f32 = 0.3;
        /// Less curvature than this is rounding: a ramp of intensity, which an offset could mimic.
        const LEAST_CURVATURE: f32 = 1e-6;
        let r = inner(&self.values, &other.values);
        let sign = f32x4::splat(1.0_f32.copysign(r));
        // Both patches' slopes are averaged, which converges faster than either one's (as in ESM).
        let mean = |a: &Plane, b: &Plane| -> Plane { std::array::from_fn(|k| (a[k] + sign * b[k]) * 0.5) };
        let values = mean(&self.values, &other.values);
        let residual: Plane = std::array::from_fn(|k| self.values[k] - sign * other.values[k]);
        let [mut x, mut y] = [0, 1].map(|axis| mean(&self.slopes[axis], &other.slopes[axis]));
        // What a change of offset or gain could mimic says nothing of motion.
        centre(&mut x);
        centre(&mut y);
        let (x_gain, y_gain, norm) = (inner(&x, &values), inner(&y, &values), (1.0 + r.abs()) / 2.0);
        let xx = inner(&x, &x) - x_gain * x_gain / norm;
        let xy = inner(&x, &y) - x_gain * y_gain / norm;
        let yy = inner(&y, &y) - y_gain * y_gain / norm;
        // Slopes that the patches do not share are noise, and would make the step too short.
        let unshared = sum_of(|k| {
            let [x, y] = [0, 1].map(|axis| self.slopes[axis][k] - sign * other.slopes[axis][k]);
            x * x + y * y
        });
        let shared = (1.0 - 0.25 * unshared / (xx + yy)).clamp(LEAST_SHARED, 1.0);
        let weight = if xx + yy > LEAST_CURVATURE { r.abs() / (1.0 - r * r + NOISE_FLOOR) } else { 0.0 };
        Comparison {
            hessian: [xx, xy, yy].map(|entry| if weight > 0.0 { entry * weight * shared } else { 0.0 }),
            gradient: [inner(&x, &residual) * weight, inner(&y, &residual) * weight],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch(pixel: impl Fn(f32, f32) -> f32) -> Patch {
        let (image, mut patch) = (Image::from_fn(16, 16, |x, y| pixel(x as f32, y as f32)), Patch::EMPTY);
        assert!(patch.sample(&image, |point| point, [7.5; 2]));
        patch
    }

    fn ripples(x: f32, y: f32) -> f32 {
        (0.5 * x + 0.1 * y).sin() + (0.2 * x - 0.45 * y).cos()
    }

    #[test]
    fn a_tile_that_only_touches_an_edge_is_not_used() {
        let is_used = |edge: f32| {
            let image = Image::from_fn(16, 16, |x, _| (x as f32 - edge).clamp(0.0, 1.0));
            { Patch::EMPTY }.read(&image, [4, 4])
        };
        // The tile's last column is 11, and the spline reaches one further.
        assert_eq!([is_used(8.0), is_used(11.9)], [true, false]);
    }

    #[test]
    fn one_newton_step_finds_a_small_shift_under_any_gain() {
        for gain in [1.0, -40.0] {
            let moved = patch(|x, y| 5.0 + gain * ripples(x - 0.2, y + 0.1));
            let Comparison { hessian: [xx, xy, yy], gradient: [x, y] } = patch(ripples).compare(&moved);
            let step = [yy * x - xy * y, xx * y - xy * x].map(|part| part / (xx * yy - xy * xy));
            // Central differences read these slopes 4% low.
            assert!((step[0] / 0.2 - 1.0).abs() < 0.06 && (step[1] / -0.1 - 1.0).abs() < 0.06, "{step:?}");
        }
    }
}
