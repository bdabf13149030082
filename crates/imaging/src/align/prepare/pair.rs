//! Two prepared images, and their overlap under a motion.

use super::prepared::Prepared;
use crate::align::thresholds::{LEAST_TOLERANCE, TOLERANCE_SHARE, UNMOVED};
use crate::geometry::{Matrix, Pose, Rect, distance};

/// The two images.
#[derive(Clone, Copy)]
pub struct PreparedPair<'a> {
    pub fixed: &'a Prepared,
    pub moving: &'a Prepared,
    /// The images before a fixed pattern was filtered out, if one was. Filtering shifts detail a little.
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

impl Overlap {
    /// The side of a square of the same area, in pixels of the moving image.
    pub fn moving_side(&self) -> f64 {
        self.area.sqrt() * self.pose.scale
    }
}

impl<'a> PreparedPair<'a> {
    pub fn of([fixed, moving]: [&'a Prepared; 2]) -> Self {
        Self { fixed, moving, originals: None }
    }

    /// `None` if there is no overlap, or the motion crushes the image.
    pub fn overlap(&self, matrix: &Matrix) -> Option<Overlap> {
        /// The area is counted on a lattice with this side, which gives it to a few hundredths.
        const PROBES: usize = 10;
        /// A scale beyond these leaves one image a few pixels wide in the other.
        const SCALES: std::ops::Range<f64> = 0.01..100.0;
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
        (count > 0.0 && SCALES.contains(&pose.scale)).then_some(Overlap { rect, area, pose })
    }

    /// How far off an answer may be, in pixels of the fixed image: the geometric mean of the two images' tolerances.
    pub fn tolerance(&self, overlap: &Overlap) -> f64 {
        let of = |image: &Prepared| {
            (TOLERANCE_SHARE * distance(image.whole.low, image.whole.high)).max(LEAST_TOLERANCE)
        };
        (of(self.fixed) * of(self.moving) / overlap.pose.scale).sqrt()
    }

    /// The side of a pixel at one `level` of the fixed image, in that image's own pixels.
    pub fn step(&self, level: usize) -> f64 {
        self.fixed.pyramid.levels[level].step
    }

    /// Whether both images have one size, as two frames of one camera do.
    pub fn is_one_size(&self) -> bool {
        self.fixed.size() == self.moving.size()
    }

    /// Whether two motions differ by less than so many `pixels` of the finest level, on average.
    pub fn are_within(&self, a: &Matrix, b: &Matrix, pixels: f64) -> bool {
        self.fixed.content.mean_distance(a, b) < pixels * self.fixed.finest_step()
    }

    /// Whether two motions put each corner of the fixed image within so many of its `pixels` of the same place.
    pub fn corners_agree(&self, a: &Matrix, b: &Matrix, pixels: f64) -> bool {
        let difference = a.then(&b.inverse().unwrap_or(Matrix::IDENTITY));
        self.fixed.whole.lattice(2).all(|corner| distance(difference.apply(corner), corner) < pixels)
    }

    /// Whether `matrix` is too near to no motion to be told from a fixed pattern's.
    pub fn is_still(&self, matrix: &Matrix) -> bool {
        self.are_within(matrix, &Matrix::IDENTITY, UNMOVED)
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
