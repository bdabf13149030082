//! One image at many resolutions.

use super::{Image, spline};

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
    pub fn to_original(&self) -> [[f64; 3]; 3] {
        let offset = (self.step - 1.0) / 2.0;
        [[self.step, 0.0, offset], [0.0, self.step, offset], [0.0, 0.0, 1.0]]
    }

    /// The matrix that takes the original's pixels to this level's.
    pub fn to_level(&self) -> [[f64; 3]; 3] {
        let (scale, offset) = (1.0 / self.step, (1.0 / self.step - 1.0) / 2.0);
        [[scale, 0.0, offset], [0.0, scale, offset], [0.0, 0.0, 1.0]]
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
    let taps = |length: usize| -> Vec<([usize; 4], [f32; 4])> {
        let of = |index: usize| {
            let centre = (index as f64 + 0.5) * ratio - 0.5;
            let binomial = [0.125, 0.375, 0.375, 0.125];
            let weights =
                if ratio == 2.0 { binomial } else { spline::weights(centre.fract() as f32).to_array() };
            ([0, 1, 2, 3].map(|tap| (centre as usize + tap).clamp(1, length) - 1), weights)
        };
        (0..(length as f64 / ratio) as usize).map(of).collect()
    };
    let (width, columns, rows) = (image.width(), taps(image.width()), taps(image.height()));
    let mut reduced = Image::from_fn(columns.len(), rows.len(), |_, _| 0.0);
    let mut line = vec![0.0; width];
    for (row, (sources, weights)) in reduced.data_mut().chunks_exact_mut(columns.len()).zip(rows) {
        let [a, b, c, d] = sources.map(|y| &image.data()[y * width..][..width]);
        for (x, mixed) in line[..width].iter_mut().enumerate() {
            *mixed = mix(weights, [a[x], b[x], c[x], d[x]]);
        }
        for (x, mixed) in line.iter_mut().enumerate().filter(|(_, mixed)| mixed.is_nan()) {
            *mixed = mix_around_holes(weights, [a[x], b[x], c[x], d[x]]);
        }
        for (pixel, (sources, weights)) in row.iter_mut().zip(&columns) {
            let values = [line[sources[0]], line[sources[1]], line[sources[2]], line[sources[3]]];
            let mixed = mix(*weights, values);
            *pixel = if mixed.is_nan() { mix_around_holes(*weights, values) } else { mixed };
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
    if present > 0.45 { sum / present } else { f32::NAN }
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
            let [x, y, _] = level.to_original().map(|row| 4.0 * row[0] + 3.0 * row[1] + row[2]);
            assert!((f64::from(level.image.at(4, 3)) - (2.0 * x - 3.0 * y)).abs() < 1e-4);
        }
    }
}
