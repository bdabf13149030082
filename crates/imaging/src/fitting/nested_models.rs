//! Moves between the nested models: up to a more general one where the constraints need it, or down to a simpler one.

use super::constraint::Constraint;
use super::gauss_newton::Step;
use crate::geometry::{Matrix, Model, Point, Rect, centroid, restrict_to};

/// Adds parameters to the `step` for as long as they help, by an F-test on each more general model in turn.
///
/// A model is taken only if it also moves the constraints' places by more than its `least_change`, as a root mean
/// square. The step's equations must have been summed for a perspective.
pub fn forward_selection(
    mut step: Step,
    constraints: &[Constraint],
    least_change: impl Fn(Model) -> f64,
) -> Step {
    /// The F statistic that a model must reach. A textbook's would be about 4, but a movie has thousands of frames,
    /// and a model that one frame takes is kept for all the later ones.
    const LEAST_F: f64 = 20.0;
    /// With fewer constraints than this for each parameter, what is left after a fit says nothing of the noise.
    const CONSTRAINTS_A_PARAMETER: usize = 2;
    for (below, model) in Model::NESTED.into_iter().zip(Model::NESTED.into_iter().skip(1)) {
        let is_testable =
            model > step.model && constraints.len() >= CONSTRAINTS_A_PARAMETER * model.parameter_count();
        let Some(general) = is_testable.then(|| step.equations.solve(model)).flatten() else { continue };
        let by_chance = (model.parameter_count() - below.parameter_count()) as f64
            * general.residual_variance(constraints);
        let change = Step { params: std::array::from_fn(|k| general.params[k] - step.params[k]), ..general };
        if step.equations.improvement(below, model) > LEAST_F * by_chance
            && change.length_at(constraints) > least_change(model)
        {
            step = general;
        }
    }
    step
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
    use crate::fitting::NormalEquations;
    use crate::geometry::Motion;

    #[test]
    fn forward_selection_stops_at_the_model_that_made_the_noisy_points() {
        let (region, params) =
            (Rect::of_image([200, 200]), [0.5, -0.3, 0.3, 1.004, 0.004, 0.003, 6e-5, -5e-5]);
        for model in Model::NESTED {
            let truth =
                Motion::new(params.into_iter().take(model.parameter_count())).between([99.5; 2], [99.5; 2]);
            let measure = |(k, at): (usize, Point)| {
                let ([x, y], (dx, dy)) = (truth.apply(at), ((k * k) as f64).sin_cos());
                Constraint::towards(at, [x + 0.05 * dx, y + 0.05 * dy], 1.0)
            };
            let constraints: Vec<_> = region.lattice(10).enumerate().map(measure).collect();
            let shift = NormalEquations::new(&constraints, Model::Projective, &region)
                .solve(Model::Translation)
                .unwrap();
            assert_eq!(forward_selection(shift, &constraints, |_| 0.0).model, model);
            assert_eq!(forward_selection(shift, &constraints, |_| 9.0).model, Model::Translation);
        }
    }
}
