//! Moves between the nested models: up to a more general one where the constraints need it, or down to a simpler one.

use super::constraint::Constraint;
use super::gauss_newton::Step;
use crate::geometry::{Matrix, Model, Point, Rect, centroid, restrict_to};
use std::ops::RangeInclusive;

/// The simplest of some `models` that no more general one proves wrong. Pairs and stacks both choose by this.
///
/// A more general model proves a simpler one wrong if its `correction` to that one, where the images were measured, is
/// greater than the `uncertainty` that it leaves at the corners of the whole image. A thin overlap or a few spots
/// leave a perspective very uncertain there, and so cannot prove one. Both are in pixels.
pub fn simplest_sufficient(
    models: RangeInclusive<Model>,
    correction: impl Fn(Model, Model) -> f64,
    uncertainty: impl Fn(Model) -> f64,
) -> Model {
    let tried = || Model::NESTED.into_iter().filter(|model| models.contains(model));
    let uncertainties: Vec<(Model, f64)> = tried().skip(1).map(|model| (model, uncertainty(model))).collect();
    let is_disproved = |simple: Model| {
        uncertainties.iter().any(|&(general, doubt)| general > simple && correction(simple, general) > doubt)
    };
    tried().find(|&model| !is_disproved(model)).unwrap_or(*models.start())
}

/// The motion of `model` that is nearest to `matrix` at the places of `weights`, which lie in `region`. Each place
/// counts by its Hessian. A mirror is kept.
pub fn nearest_in_model(matrix: &Matrix, model: Model, weights: &[Constraint], region: &Rect) -> Matrix {
    /// The start is right at the middle of the places, so Gauss-Newton has little left to do.
    const STEPS: usize = 2;
    let points: Vec<Point> = weights.iter().map(|weight| weight.at).collect();
    let mut near = restrict_to(matrix, model, centroid(&points));
    for _ in 0..STEPS {
        let Some(back) = near.inverse() else { break };
        let constraint = |&Constraint { at, hessian, .. }| {
            let target = back.apply(matrix.apply(at));
            Constraint { at, hessian, gradient: [0.0; 2] }
                .offset_by([0, 1].map(|axis| target[axis] - at[axis]))
        };
        let constraints: Vec<Constraint> = weights.iter().map(constraint).collect();
        near = Step::new(&constraints, model, region).map_or(near, |step| step.applied_to(&near, 1.0));
    }
    near
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fitting::Jackknife;
    use crate::geometry::Motion;

    const IMAGE: Rect = Rect { low: [0.0; 2], high: [199.0; 2] };

    /// The choice for noisy measurements of a motion of `model`, which lie in `region`.
    /// As for a pair, a correction of under 0.03 pixels does not count.
    fn chosen(model: Model, region: Rect) -> Model {
        let params = [0.5, -0.3, 0.3, 1.004, 0.004, 0.003, 6e-5, -5e-5];
        let truth =
            Motion::new(params.into_iter().take(model.parameter_count())).between([99.5; 2], [99.5; 2]);
        let measure = |(k, at): (usize, Point)| {
            let ([x, y], (dx, dy)) = (truth.apply(at), ((k * k) as f64).sin_cos());
            Constraint::towards(at, [x + 0.05 * dx, y + 0.05 * dy], 1.0)
        };
        let constraints: Vec<_> = region.lattice(10).enumerate().map(measure).collect();
        let (fit, corners) =
            (Jackknife::new(&constraints, Model::Projective, &region), Vec::from_iter(IMAGE.lattice(2)));
        let step = |model| fit.equations.solve(model).unwrap();
        simplest_sufficient(
            Model::Translation..=Model::Projective,
            |simple, general| step(general).minus(&step(simple)).length_at(&constraints),
            |model| fit.standard_error(model, &corners).max(0.03),
        )
    }

    #[test]
    fn the_whole_image_proves_the_model_that_made_it() {
        for model in Model::NESTED {
            assert_eq!(chosen(model, IMAGE), model);
        }
    }

    #[test]
    fn a_thin_strip_cannot_prove_a_perspective() {
        assert!(chosen(Model::Projective, Rect { low: [0.0; 2], high: [8.0, 199.0] }) < Model::Projective);
    }
}
