//! One image as alignment sees it: grey, of workable size, and at many resolutions.

use super::clouds::remove_clouds;
use super::edges::Edges;
use super::intensity::{normalize, repair_pixels};
use super::keypoints::{Keypoint, detect_keypoints};
use super::margins::{remove_frame, remove_surround};
use super::orientation::OrientationField;
use crate::geometry::Rect;
use crate::raster::{Grey, Image, Raster};
use crate::resampling::{Level, Pyramid, shrink_grey};
use std::cell::OnceCell;

/// A larger image is averaged down by a whole factor, which bounds time and memory.
const MOST_WORKING_PIXELS: f64 = 4.2e6;

/// One image, ready for alignment. It caches its features, which a search asks for many times.
pub struct Prepared {
    /// Its intensities, most of them from 0 to 1.
    pub pyramid: Pyramid,
    /// The whole image, in its own pixels.
    pub whole: Rect,
    /// The part inside any frame or mask.
    pub content: Rect,
    features: Vec<Features>,
}

/// The features of one level. Each is computed when it is first needed.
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
            for (pixel, kept) in
                image.data_mut().iter_mut().zip(shrink_grey(&Grey::of_mask(mask), step).data())
            {
                *pixel = if kept.abs() > 0.0 { *pixel } else { f32::NAN };
            }
        }
        normalize(&mut image)?;
        repair_pixels(&mut image);
        remove_surround(&mut image);
        remove_frame(&mut image);
        let whole = Rect::of_image([layout.width, layout.height]);
        Some(Self::from_level(Level { image, step }, whole))
    }

    /// Builds on intensities that need no more preparing.
    pub fn from_level(base: Level, whole: Rect) -> Self {
        let content = around_data(&base.image).map_or(whole, |rect| rect.mapped(&base.to_original()));
        let pyramid = Pyramid::new(base);
        Self {
            features: pyramid.levels.iter().map(|_| Features::default()).collect(),
            pyramid,
            whole,
            content,
        }
    }

    /// The image with its clouds painted out, if it has scattered ones.
    pub fn without_clouds(&self) -> Option<Self> {
        let Level { image, step } = &self.pyramid.levels[0];
        Some(Self::from_level(Level { image: remove_clouds(image)?, step: *step }, self.whole))
    }

    /// The width and the height of the image.
    pub fn size(&self) -> [usize; 2] {
        self.whole.high.map(|last| last as usize + 1)
    }

    /// Puts any two different images in an order that depends on nothing but themselves: by size, and then by a hash.
    pub fn rank(&self) -> ([usize; 2], u64) {
        /// A level with about this side is enough to tell two images apart.
        const HASHED_SIDE: f64 = 32.0;
        /// Earlier pixels fade by this factor, so that the hash depends on where each value stands.
        const FADING: f64 = 0.999;
        let [width, height] = self.size();
        let pixels = self.level_near(self.whole.area().sqrt() / HASHED_SIDE).image.data();
        let known = pixels.iter().filter(|pixel| !pixel.is_nan());
        let hash = known.fold(0.0, |sum, &pixel| FADING * sum + f64::from(pixel).abs());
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

    /// The edges of a level.
    pub fn edges(&self, level: usize) -> &Edges {
        self.features[level].edges.get_or_init(|| Edges::new(&self.pyramid.levels[level].image))
    }

    /// The directions of those edges, smoothed for the exhaustive search.
    pub fn field(&self, level: usize) -> &OrientationField {
        self.features[level]
            .field
            .get_or_init(|| OrientationField::new(self.edges(level), &self.pyramid.levels[level]))
    }

    /// The keypoints of all the levels that have at most so many `pixels`.
    pub fn keypoints(&self, pixels: usize) -> Vec<&Keypoint> {
        /// The faintest blobs of a large level are mostly noise.
        const MOST_A_LEVEL: usize = 1300;
        let levels = self.pyramid.levels.iter().zip(&self.features).rev();
        let small = levels.filter(|(level, _)| level.image.data().len() <= pixels);
        small
            .flat_map(|(level, features)| {
                features.keypoints.get_or_init(|| detect_keypoints(level, MOST_A_LEVEL))
            })
            .collect()
    }
}

/// The rectangle around the pixels that have data.
fn around_data(image: &Image) -> Option<Rect> {
    let mut around: Option<Rect> = None;
    for (y, row) in image.data().chunks_exact(image.width()).enumerate() {
        let has_data = |pixel: &f32| !pixel.is_nan();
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
