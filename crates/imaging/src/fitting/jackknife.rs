//! How uncertain a fitted motion is, by the block jackknife: it is fitted again without each part of the picture.
//!
//! Neighbouring places err together, because a lens, depth or a change in the scene moves them together. A standard
//! error that takes them as independent is then many times too small, and would prove almost any model.

use super::constraint::Constraint;
use super::gauss_newton::{NormalEquations, Sums};
use crate::geometry::{Model, Point, Rect};
use crate::linear::dot;

/// The picture is cut into this many columns, and each of those into as many parts.
const CUTS: usize = 3;

/// The normal equations of all the constraints, and of all but each part.
pub struct Jackknife {
    pub equations: NormalEquations,
    without_part: Vec<NormalEquations>,
}

impl Jackknife {
    /// For constraints that lie in `region`, and all models up to `most_general`.
    pub fn new(constraints: &[Constraint], most_general: Model, region: &Rect) -> Self {
        let parts: Vec<Sums> = (split(constraints, 0).iter().flat_map(|column| split(column, 1)))
            .filter(|part| !part.is_empty())
            .map(|part| Sums::new(&part, most_general, region))
            .collect();
        let all = parts.iter().fold(Sums::ZERO, |all, part| all.plus(1.0, part));
        let without_part = parts.iter().map(|part| all.plus(-1.0, part).factorized(region)).collect();
        Self { equations: all.factorized(region), without_part }
    }

    /// The standard error of the motion of `model`, as a root mean square over `points`, in pixels.
    /// It is infinite if the motion rests on one part alone.
    pub fn standard_error(&self, model: Model, points: &[Point]) -> f64 {
        let squares = |without: &NormalEquations| {
            let change = without.solve(model)?.minus(&self.equations.solve(model)?);
            Some(points.iter().map(|&point| change.displacement(point)).map(|by| dot(&by, &by)).sum::<f64>())
        };
        let count = self.without_part.len() as f64;
        let total = self.without_part.iter().map(squares).sum::<Option<f64>>().filter(|_| count > 1.0);
        total.map_or(f64::INFINITY, |total| (total * (count - 1.0) / count / points.len() as f64).sqrt())
    }
}

/// Cuts the constraints along an `axis`, into parts that hold about equal shares of the detail.
fn split(constraints: &[Constraint], axis: usize) -> [Vec<Constraint>; CUTS] {
    let weight = |one: &Constraint| one.hessian[0] + one.hessian[2];
    let (total, mut before) = (constraints.iter().map(weight).sum::<f64>(), 0.0);
    let (mut sorted, mut parts) = (constraints.to_vec(), [const { Vec::new() }; CUTS]);
    sorted.sort_by(|a, b| a.at[axis].total_cmp(&b.at[axis]));
    for one in sorted {
        let share = (before + weight(&one) / 2.0) / total;
        parts[((share * CUTS as f64) as usize).min(CUTS - 1)].push(one);
        before += weight(&one);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For a mean, the jackknife gives the standard deviation of the parts' means over the root of their count.
    #[test]
    fn places_that_err_together_count_as_one() {
        let region = Rect::of_image([90, 90]);
        let miss = |at: Point| Constraint::towards(at, [at[0] + (at[0] / 30.0).floor() - 1.0, at[1]], 1.0);
        let jackknife = Jackknife::new(&Vec::from_iter(region.lattice(12).map(miss)), Model::Rigid, &region);
        let expected = (6.0_f64 / 8.0 / 9.0).sqrt();
        assert!((jackknife.standard_error(Model::Translation, &[[0.0; 2]]) - expected).abs() < 1e-12);
    }
}
