//! Two prepared images, and their overlap under a motion.

use super::prepared::Prepared;
use crate::geometry::Matrix;
use crate::geometry::{Pose, Rect, distance};

/// A motion under this many pixels cannot be told apart from a pattern that is fixed to the sensor.
pub const UNMOVED: f64 = 0.75;

/// The two images.
#[derive(Clone, Copy)]
pub struct PreparedPair<'a> {
    pub fixed: &'a Prepared,
    pub moving: &'a Prepared,
    /// The images that these were filtered from, if they were. Filtering shifts detail a little.
    pub originals: Option<[&'a Prepared; 2]>,
}

/// The part of the fixed image that a motion takes into the moving one.
pub struct Overlap {
    /// The rectangle around it.
    pub rect: Rect,
    pub area: f64,
    /// The motion at its middle.
    pub pose: Pose,
}

impl<'a> PreparedPair<'a> {
    pub fn of([fixed, moving]: [&'a Prepared; 2]) -> Self {
        Self { fixed, moving, originals: None }
    }

    /// `None` if there is no overlap, or the motion crushes the image.
    pub fn overlap(&self, matrix: &Matrix) -> Option<Overlap> {
        const PROBES: usize = 10;
        let rect = self.fixed.content.intersection(&self.moving.content.mapped(&matrix.inverse()?))?;
        let (mut count, mut sum) = (0.0, [0.0; 2]);
        for k in 0..PROBES * PROBES {
            let point = rect.at([k % PROBES, k / PROBES].map(|index| (index as f64 + 0.5) / PROBES as f64));
            if self.moving.content.contains(matrix.apply(point)) {
                (count, sum) = (count + 1.0, [sum[0] + point[0], sum[1] + point[1]]);
            }
        }
        let pose = Pose::of(matrix, sum.map(|sum| sum / count));
        let area = rect.area() * count / (PROBES * PROBES) as f64;
        (count > 0.0 && (0.01..100.0).contains(&pose.scale)).then_some(Overlap { rect, area, pose })
    }

    /// How far off an answer may be, in pixels of the fixed image: between the tolerances of the two images.
    pub fn tolerance(&self, overlap: &Overlap) -> f64 {
        /// Lenses and depth move things by a share of the image, so the tolerance is a share of its diagonal.
        const SHARE: f64 = 0.004;
        const LEAST_PIXELS: f64 = 2.0;
        let of = |image: &Prepared| (SHARE * distance(image.whole.low, image.whole.high)).max(LEAST_PIXELS);
        (of(self.fixed) * of(self.moving) / overlap.pose.scale).sqrt()
    }

    /// The finest level of the fixed image whose pixels are no smaller than those of the moving one.
    pub fn finest_level(&self, overlap: &Overlap) -> usize {
        self.fixed.pyramid.nearest(self.moving.finest_step() / overlap.pose.scale)
    }

    /// The level at which the overlap is as large as a square of `side` pixels, but not a sliver.
    pub fn level_of(&self, overlap: &Overlap, side: f64) -> usize {
        /// Room for two blocks and a little more.
        const NARROWEST: f64 = 22.0;
        let narrowest = overlap.area / overlap.rect.size()[0].max(overlap.rect.size()[1]);
        let step = (overlap.area.sqrt() / side).min(narrowest / NARROWEST);
        self.fixed.pyramid.nearest(step).max(self.finest_level(overlap))
    }
}
