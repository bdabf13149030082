//! A motion in the forms that other programs can apply.

use super::Transform;
use descent_lab_settings::{Error, Result};
use serde::Serialize;

/// The most cells along the longer side that a perspective needs. Its error falls with the fourth power of this.
const CELLS: f64 = 32.0;
/// A bend is sampled this many times as finely as its own grid.
const FINER: f64 = 3.0;
/// The most control points. A bend that alignment finds needs some thousands, but a caller may pass any.
const MOST_POINTS: f64 = 1e6;

/// A cubic B-spline of displacements, on a grid that reaches one cell before the image and two past it, as ITK's does.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DisplacementSpline {
    /// The x and the y of the first control point.
    pub origin: f64,
    /// The distance between control points.
    pub spacing: f64,
    /// The count of control points across and down.
    pub size: [usize; 2],
    /// The displacements along x, row by row, and then those along y.
    pub coefficients: Vec<f64>,
}

impl DisplacementSpline {
    /// The spline that follows `transform` over an image of this width and height.
    ///
    /// Fails if a perspective's horizon is in or beside the image, or if a bend is too fine.
    pub fn new(transform: &Transform, image: [usize; 2]) -> Result<Self> {
        let coarse = image[0].max(image[1]) as f64 / CELLS;
        let spacing = transform.bend.as_ref().map_or(coarse, |bend| coarse.min(bend.spacing / FINER));
        if image.iter().map(|&length| length as f64 / spacing + 3.0).product::<f64>() > MOST_POINTS {
            return Err(Error::refused(format!(
                "this bend is too fine to export: it needs over {MOST_POINTS} control points"
            )));
        }
        let (origin, size) =
            (-0.5 - spacing, image.map(|length| (length as f64 / spacing).ceil() as usize + 3));
        let coefficient = |axis: usize, index: usize| {
            // A B-spline blurs its coefficients by (1, 4, 1) / 6. These weights undo that, exactly on cubics.
            const WEIGHTS: [f64; 3] = [-1.0 / 6.0, 8.0 / 6.0, -1.0 / 6.0];
            let term = |k: usize| {
                let steps = [index % size[0] + k % 3, index / size[0] + k / 3];
                let point = steps.map(|step| origin + (step as f64 - 1.0) * spacing);
                WEIGHTS[k % 3] * WEIGHTS[k / 3] * (transform.map(point)[axis] - point[axis])
            };
            (0..9).map(term).sum::<f64>()
        };
        let count = size[0] * size[1];
        let coefficients: Vec<f64> = (0..2 * count).map(|at| coefficient(at / count, at % count)).collect();
        if coefficients.iter().any(|value| !value.is_finite()) {
            return Err(Error::refused(
                "ITK cannot hold this perspective, whose horizon is in or beside the image",
            ));
        }
        Ok(Self { origin, spacing, size, coefficients })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Bend;
    use crate::geometry::Matrix;

    #[test]
    fn a_bend_that_is_too_fine_is_refused_before_it_is_sampled() {
        let export = |spacing: f64| {
            let bend = Some(Bend { spacing, ..Bend::flat([100, 100], 50.0) });
            DisplacementSpline::new(&Transform { matrix: Matrix::IDENTITY, bend }, [100, 100])
        };
        assert!(export(50.0).is_ok());
        assert!(export(1e-3).is_err_and(|error| error.to_string().contains("too fine")));
    }
}
