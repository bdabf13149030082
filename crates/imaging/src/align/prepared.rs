//! Makes an image ready for alignment: grey, of workable size, and free of what would mislead.

use super::edges::Edges;
use super::field::OrientationField;
use super::keypoints::{Keypoint, detect};
use super::margins::{remove_frame, remove_surround};
use super::plane::{fill_gaps, quantile_of_sorted, smooth};
use crate::geometry::Matrix;
use crate::geometry::Rect;
use crate::raster::{Image, Raster};
use crate::resampling::{Level, Pyramid, shrink_grey};
use std::cell::OnceCell;

/// A larger image is averaged down by a whole factor, which bounds time and memory.
const MOST_WORKING_PIXELS: f64 = 4.2e6;

/// One image, ready for alignment. It keeps what is worked out from it, which a search asks for many times.
pub struct Prepared {
    /// Its shades, most of them from 0 to 1.
    pub pyramid: Pyramid,
    /// The whole image, in its own pixels.
    pub whole: Rect,
    /// The part inside any frame or mask.
    pub content: Rect,
    features: Vec<Features>,
}

/// What is worked out from one level, each when it is first needed.
#[derive(Default)]
struct Features {
    edges: OnceCell<Edges>,
    field: OnceCell<OrientationField>,
    keypoints: OnceCell<Vec<Keypoint>>,
}

impl Prepared {
    /// Prepares the part of `source` where `mask`, which has the same size, is not 0. `None` if it is blank.
    pub fn new(source: &dyn Raster, mask: Option<&dyn Raster>) -> Option<Self> {
        let layout = source.layout();
        let step = ((layout.width * layout.height) as f64 / MOST_WORKING_PIXELS).sqrt().ceil();
        let mut image = shrink_grey(source, step);
        if let Some(mask) = mask {
            for (shade, kept) in image.data_mut().iter_mut().zip(shrink_grey(mask, step).data()) {
                *shade = if kept.abs() > 0.0 { *shade } else { f32::NAN };
            }
        }
        normalize(&mut image)?;
        if has_any(&image, is_spike) {
            clip_spikes(&mut image);
        }
        if has_any(&image, f32::is_nan) {
            fill_pinholes(&mut image);
        }
        remove_surround(&mut image);
        remove_frame(&mut image);
        let whole = Rect { low: [0.0; 2], high: [layout.width as f64 - 1.0, layout.height as f64 - 1.0] };
        Some(Self::from_level(Level { image, step }, whole))
    }

    /// Builds on shades that need no more preparing.
    pub fn from_level(base: Level, whole: Rect) -> Self {
        let content = around_data(&base.image).map_or(whole, |rect| rect.mapped(&Matrix(base.to_original())));
        let pyramid = Pyramid::new(base);
        Self {
            features: pyramid.levels.iter().map(|_| Features::default()).collect(),
            pyramid,
            whole,
            content,
        }
    }

    /// The image with its clouds painted out, if a good part of it is about as bright as it gets.
    ///
    /// The rims of scattered clouds are the strongest edges of an image, and at a coarse level the only ones.
    pub fn without_clouds(&self) -> Option<Self> {
        const BRIGHT: f32 = 0.85;
        /// A pixel with this share of cloud around it may be mixed with some.
        const NEAR: f32 = 0.03;
        let Level { image, step } = &self.pyramid.levels[0];
        let clouds: Vec<f32> = image.data().iter().map(|&shade| f32::from(shade > BRIGHT)).collect();
        let share = |plane: &[f32], least: f32| {
            plane.iter().filter(|&&value| value > least).count() as f64 / plane.len() as f64
        };
        let (cover, near_clouds) = (share(&clouds, 0.0), smooth(clouds, image.width(), &[1, 1]));
        // Scattered clouds have long rims. A bright sky has not, and a white background covers more.
        if !(0.1..0.6).contains(&cover) || share(&near_clouds, NEAR) < cover + 0.08 {
            return None;
        }
        let mut clear = image.clone();
        for (shade, _) in clear.data_mut().iter_mut().zip(near_clouds).filter(|(_, near)| *near > NEAR) {
            *shade = f32::NAN;
        }
        normalize(&mut clear)?;
        // Filled in, a tile that a cloud touches still counts.
        fill_gaps(&mut clear);
        Some(Self::from_level(Level { image: clear, step: *step }, self.whole))
    }

    /// The width and the height of the image.
    pub fn size(&self) -> [usize; 2] {
        self.whole.high.map(|last| last as usize + 1)
    }

    /// Puts any two different images in an order that depends on nothing but themselves.
    pub fn rank(&self) -> ([usize; 2], u64) {
        let [width, height] = self.size();
        let sample = &self.level_near(self.whole.area().sqrt() / 32.0).image;
        let hash = sample
            .data()
            .iter()
            .filter(|shade| !shade.is_nan())
            .fold(0.0, |sum, &shade| 0.999 * sum + f64::from(shade).abs());
        ([width * height, width], f64::to_bits(hash))
    }

    /// The side of a pixel at the finest level.
    pub fn finest_step(&self) -> f64 {
        self.pyramid.levels[0].step
    }

    /// The level whose pixels are nearest in size to `step`.
    pub fn level_near(&self, step: f64) -> &Level {
        &self.pyramid.levels[self.pyramid.nearest(step)]
    }

    pub fn edges(&self, level: usize) -> &Edges {
        self.features[level].edges.get_or_init(|| Edges::new(&self.pyramid.levels[level].image))
    }

    pub fn field(&self, level: usize) -> &OrientationField {
        self.features[level]
            .field
            .get_or_init(|| OrientationField::new(self.edges(level), &self.pyramid.levels[level]))
    }

    /// The keypoints of all levels of up to `pixels`.
    pub fn keypoints(&self, pixels: usize) -> Vec<&Keypoint> {
        /// The faintest blobs of a large level are mostly noise.
        const MOST_A_LEVEL: usize = 1300;
        let levels = self.pyramid.levels.iter().zip(&self.features).rev();
        let small = levels.filter(|(level, _)| level.image.data().len() <= pixels);
        small
            .flat_map(|(level, features)| features.keypoints.get_or_init(|| detect(level, MOST_A_LEVEL)))
            .collect()
    }
}

/// The rectangle around the pixels that have data.
fn around_data(image: &Image) -> Option<Rect> {
    let mut around: Option<Rect> = None;
    for (y, row) in image.data().chunks_exact(image.width()).enumerate() {
        let has_data = |shade: &f32| !shade.is_nan();
        if let (Some(first), Some(last)) = (row.iter().position(has_data), row.iter().rposition(has_data)) {
            let Rect { low, high } = around.unwrap_or(Rect { low: [first as f64, y as f64], high: [0.0; 2] });
            around = Some(Rect {
                low: [low[0].min(first as f64), low[1]],
                high: [high[0].max(last as f64), y as f64],
            });
        }
    }
    around
}

/// Maps the 1st and the 99th percentile onto 0 and 1, and infinities to NaN. `None` if all values are the same.
fn normalize(image: &mut Image) -> Option<()> {
    let sample = |keep: &dyn Fn(f32) -> bool, count: usize| {
        let kept = image
            .data()
            .iter()
            .step_by((count / 2000) | 1)
            .filter(|&&value| value.is_finite() && keep(value));
        kept.map(|&value| f64::from(value)).collect::<Vec<_>>()
    };
    let (low, high) = match bulk(sample(&|_| true, image.data().len())) {
        Some((low, high)) if low < high => (low, high),
        // Nearly all is background, or missing: take the range from what is left.
        flat => {
            let background = flat.map_or(f64::NAN, |(low, _)| low);
            let (low, high) = bulk(sample(&|value| f64::from(value) != background, 0))?;
            (low.min(background), high.max(background))
        }
    };
    let scale = (low < high).then(|| 1.0 / (high - low))?;
    for pixel in image.data_mut() {
        let shade = ((f64::from(*pixel) - low) * scale) as f32;
        *pixel = if pixel.is_finite() { shade.clamp(-1e4, 1e4) } else { f32::NAN };
    }
    Some(())
}

/// The range of the values, without the lowest and highest hundredth.
fn bulk(mut values: Vec<f64>) -> Option<(f64, f64)> {
    values.sort_unstable_by(f64::total_cmp);
    (!values.is_empty()).then(|| (quantile_of_sorted(&values, 0.01), quantile_of_sorted(&values, 0.99)))
}

/// The values around a pixel that have data.
fn neighbours(image: &Image, index: usize) -> impl Iterator<Item = f32> {
    let (x, y) = (index % image.width(), index / image.width());
    let places =
        [0, 1, 2, 3, 5, 6, 7, 8].map(|near| ((x + near % 3).wrapping_sub(1), (y + near / 3).wrapping_sub(1)));
    let inside = places.into_iter().filter(|&(x, y)| x < image.width() && y < image.height());
    inside.map(|(x, y)| image.at(x, y)).filter(|value| !value.is_nan())
}

/// Like `Iterator::any`, but it never stops early, and so compiles to SIMD.
fn has_any(image: &Image, is_wanted: impl Fn(f32) -> bool) -> bool {
    image.data().iter().fold(false, |found, &shade| found | is_wanted(shade))
}

/// The shades within one whole range of the bulk, which is from 0 to 1.
const USUAL: (f32, f32) = (-1.0, 2.0);

fn is_spike(shade: f32) -> bool {
    (shade < USUAL.0) | (shade > USUAL.1)
}

/// Cuts a hot or dead pixel down to the range of its neighbours. A star, which is wider, survives.
fn clip_spikes(image: &mut Image) {
    for index in 0..image.data().len() {
        let value = image.data()[index];
        if is_spike(value) {
            let (low, high) =
                neighbours(image, index).fold(USUAL, |(low, high), near| (low.min(near), high.max(near)));
            image.data_mut()[index] = value.clamp(low, high);
        }
    }
}

/// Fills lone missing pixels and thin lines of them, each of which would spoil a whole tile.
fn fill_pinholes(image: &mut Image) {
    let holes = (0..image.data().len()).filter(|&index| image.data()[index].is_nan());
    let mean = |index: usize| {
        let (count, sum) =
            neighbours(image, index).fold((0.0, 0.0), |(count, sum), near| (count + 1.0, sum + near));
        (count >= 3.0).then_some((index, sum / count))
    };
    for (index, value) in holes.filter_map(mean).collect::<Vec<_>>() {
        image.data_mut()[index] = value;
    }
}
