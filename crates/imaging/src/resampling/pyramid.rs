//! One image at many resolutions.

use super::spline::{self, four};
use crate::geometry::Matrix;
use crate::raster::Image;
use wide::f32x4;

/// No level is made with a side shorter than this.
const SHORTEST_SIDE: usize = 8;

/// One resolution of an image.
pub struct Level {
    /// The pixels.
    pub image: Image,
    /// The side of one of them, in pixels of the original.
    pub step: f64,
}

impl Level {
    /// The matrix that takes this level's pixels to the original's.
    pub fn to_original(&self) -> Matrix {
        Matrix::zoom(self.step)
    }

    /// The matrix that takes the original's pixels to this level's.
    pub fn to_level(&self) -> Matrix {
        Matrix::zoom(self.step.recip())
    }
}

/// Levels whose pixels are 1, 1½, 2, 3, 4, 6, … times as large as the first's: two to an octave.
pub struct Pyramid {
    /// The levels, finest first.
    pub levels: Vec<Level>,
}

impl Pyramid {
    /// Builds the coarser levels from `base`.
    pub fn new(base: Level) -> Self {
        let mut levels = vec![base];
        loop {
            let (source, ratio) =
                if levels.len() == 1 { (&levels[0], 1.5) } else { (&levels[levels.len() - 2], 2.0) };
            if (source.image.width().min(source.image.height()) as f64) < ratio * SHORTEST_SIDE as f64 {
                return Self { levels };
            }
            levels.push(Level { image: reduce(&source.image, ratio), step: source.step * ratio });
        }
    }

    /// The index of the level whose step is nearest to `step`, by ratio.
    pub fn nearest(&self, step: f64) -> usize {
        self.levels.windows(2).take_while(|pair| pair[0].step * pair[1].step < step * step).count()
    }
}

/// Shrinks by a `ratio` of 1½ or 2, with four taps along each axis.
fn reduce(image: &Image, ratio: f64) -> Image {
    // The pixel under the second tap, and the four weights.
    let taps = |index: usize| {
        let centre = (index as f64 + 0.5) * ratio - 0.5;
        let binomial = f32x4::from([0.125, 0.375, 0.375, 0.125]);
        (centre as usize, if ratio == 2.0 { binomial } else { spline::weights(centre.fract() as f32) })
    };
    let (width, height) = (image.width(), image.height());
    let [across, down] = [width, height].map(|length| (length as f64 / ratio) as usize);
    let columns: Vec<_> = (0..across.next_multiple_of(4)).map(|x| taps(x.min(across - 1))).collect();
    let mut reduced = Image::from_fn(across, down, |_, _| 0.0);
    // The line has copies of its end pixels, one before it and two after, for the taps that reach outside.
    let (mut line, mut mixed) = (vec![0.0; width + 3], vec![0.0; columns.len()]);
    for (y, row) in reduced.data_mut().chunks_exact_mut(across).enumerate() {
        let (second, weights) = taps(y);
        let source = |tap: usize| &image.data()[((second + tap).clamp(1, height) - 1) * width..][..width];
        let (weights, [a, b, c, d]) = (weights.to_array(), [source(0), source(1), source(2), source(3)]);
        let mut has_holes = false;
        for (x, mixed) in line[1..][..width].iter_mut().enumerate() {
            *mixed = mix(weights, [a[x], b[x], c[x], d[x]]);
            has_holes |= mixed.is_nan();
        }
        if has_holes {
            for (x, mixed) in line[1..][..width].iter_mut().enumerate().filter(|(_, mixed)| mixed.is_nan()) {
                *mixed = mix_around_holes(weights, [a[x], b[x], c[x], d[x]]);
            }
        }
        (line[0], line[width + 1], line[width + 2]) = (line[1], line[width], line[width]);
        for (lanes, columns) in mixed.chunks_exact_mut(4).zip(columns.chunks_exact(4)) {
            let term = |k: usize| four(&line, columns[k].0) * columns[k].1;
            let [a, b, c, d] = f32x4::transpose([term(0), term(1), term(2), term(3)]);
            lanes.copy_from_slice((a + b + c + d).as_array());
        }
        row.copy_from_slice(&mixed[..across]);
        if has_holes {
            for (pixel, (start, weights)) in row.iter_mut().zip(&columns).filter(|(pixel, _)| pixel.is_nan())
            {
                *pixel = mix_around_holes(weights.to_array(), four(&line, *start).to_array());
            }
        }
    }
    reduced
}

#[inline]
fn mix(weights: [f32; 4], values: [f32; 4]) -> f32 {
    weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2] + weights[3] * values[3]
}

/// The weighted mean of the values that are there, if they hold about half of the weight.
#[cold]
fn mix_around_holes(weights: [f32; 4], values: [f32; 4]) -> f32 {
    let present = mix(weights, values.map(|value| f32::from(!value.is_nan())));
    let sum = mix(weights, values.map(|value| if value.is_nan() { 0.0 } else { value }));
    /// Just under a half, so that exactly half of the weight is enough in spite of rounding.
    const LEAST_WEIGHT: f32 = 0.45;
    if present > LEAST_WEIGHT { sum / present } else { f32::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Any symmetric filter leaves a plane as it is, so this pins down where each level's pixels lie.
    #[test]
    fn every_level_of_a_plane_is_the_same_plane() {
        let image = Image::from_fn(101, 70, |x, y| 2.0 * x as f32 - 3.0 * y as f32);
        let pyramid = Pyramid::new(Level { image, step: 1.0 });
        assert_eq!(
            pyramid.levels.iter().map(|level| level.step).collect::<Vec<_>>(),
            [1., 1.5, 2., 3., 4., 6., 8.]
        );
        for level in &pyramid.levels {
            let [x, y] = level.to_original().apply([4.0, 3.0]);
            assert!((f64::from(level.image.at(4, 3)) - (2.0 * x - 3.0 * y)).abs() < 1e-4);
        }
    }
}
