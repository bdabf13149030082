//! What the objective needs of a motion, whether it is a matrix or a spline.

use super::Motion;
use crate::imaging::geometry::Bend;

/// A sampled pixel: its place in each image, from that image's centre, and the moving image's slope there.
pub struct Spot {
    pub from: [f64; 2],
    pub to: [f64; 2],
    pub slope: [f64; 2],
}

/// A motion between points that are measured from the centres of their images.
pub trait Mapping {
    /// Where a point of the fixed image goes.
    fn apply(&self, from: [f64; 2]) -> [f64; 2];

    /// Adds to `sums` what one pixel gives to the gradient, where `pull` is the measure's slope in its grey.
    fn add_gradient(&self, spot: &Spot, pull: f64, sums: &mut [f64]);
}

/// Its sums are the gradient in the nine entries of the matrix, which [`Motion::pull_back`] takes.
impl Mapping for Motion {
    #[inline]
    fn apply(&self, from: [f64; 2]) -> [f64; 2] {
        self.centred.apply(from)
    }

    #[inline]
    fn add_gradient(&self, &Spot { from: [x, y], to, slope }: &Spot, pull: f64, sums: &mut [f64]) {
        let [tilt_x, tilt_y, _] = self.centred.0[2];
        let weight = pull / (1.0 + tilt_x * x + tilt_y * y);
        let (across, down) = (weight * slope[0], weight * slope[1]);
        for (row, force) in
            sums.as_chunks_mut().0.iter_mut().zip([across, down, -across * to[0] - down * to[1]])
        {
            *row = [row[0] + force * x, row[1] + force * y, row[2] + force];
        }
    }
}

/// A bend of the fixed image, whose `centre` otherwise lies on the moving image's.
pub struct CentredBend {
    pub bend: Bend,
    pub centre: [f64; 2],
}

impl CentredBend {
    fn pixel(&self, from: [f64; 2]) -> [f64; 2] {
        [from[0] + self.centre[0], from[1] + self.centre[1]]
    }
}

/// Its sums are the gradient in its parameters. One pixel moves only sixteen control points.
impl Mapping for CentredBend {
    fn apply(&self, from: [f64; 2]) -> [f64; 2] {
        let shift = self.bend.at(self.pixel(from));
        [from[0] + shift[0], from[1] + shift[1]]
    }

    fn add_gradient(&self, spot: &Spot, pull: f64, sums: &mut [f64]) {
        for (index, weight) in self.bend.control_points(self.pixel(spot.from)) {
            (0..2).for_each(|axis| sums[2 * index + axis] += pull * weight * spot.slope[axis]);
        }
    }
}
