//! Solves for all control points at once, against a penalty on curvature, so that the bend runs on smoothly where
//! the images show nothing.

use super::constraint::Constraint;
use crate::geometry::Bend;
use crate::linear::Banded;

/// The bend on the same grid that best meets `constraints`, whose measure times `weight` is a log likelihood.
///
/// It cannot fold: if the best one might, the grid is made stiffer.
pub fn solve_bend(mut bend: Bend, constraints: &[Constraint], weight: f64) -> Bend {
    /// The standard deviation that is expected of the change in slope from one cell to the next.
    const CURVATURE: f64 = 0.08;
    /// The factors on the penalty that are tried in turn. Each halves the expected curvature.
    const STIFFENINGS: [f64; 5] = [1.0, 4.0, 16.0, 64.0, 256.0];
    let system = normal_equations(&bend, constraints, weight);
    for stiffer in STIFFENINGS {
        let mut system = system.clone();
        add_penalty(&mut system, &bend, stiffer / (CURVATURE * bend.spacing).powi(2));
        let Some(solution) = system.solve() else { break };
        let solved = Bend { shifts: solution.as_chunks().0.to_vec(), ..bend.clone() };
        if solved.is_valid() && solved.cannot_fold() {
            bend = solved;
            break;
        }
    }
    bend
}

/// The unknowns are the x and the y of each control point in turn.
fn normal_equations(bend: &Bend, constraints: &[Constraint], weight: f64) -> Banded {
    let mut system = Banded::zeros(2 * bend.shifts.len(), 2 * (3 * bend.columns + 3) + 1);
    for constraint in constraints {
        let points = bend.control_points(constraint.at);
        let [xx, xy, yy] = constraint.hessian.map(|entry| entry * weight);
        for (k, &(point, point_share)) in points.iter().enumerate() {
            (0..2).for_each(|axis| {
                system.right[2 * point + axis] += point_share * weight * constraint.gradient[axis]
            });
            for &(other, other_share) in &points[..=k] {
                let share = point_share * other_share;
                system.add(2 * point, 2 * other, share * xx);
                system.add(2 * point, 2 * other + 1, share * xy);
                system.add(2 * point + 1, 2 * other, share * xy);
                system.add(2 * point + 1, 2 * other + 1, share * yy);
            }
        }
    }
    system
}

/// Adds the bending energy of a thin plate, and a little for size, so that far from any data the bend fades.
fn add_penalty(system: &mut Banded, bend: &Bend, stiffness: f64) {
    /// The weight of size against curvature. A bend then fades over about ten cells.
    const FADING: f64 = 1e-4;
    bend.for_each_curvature(|terms| {
        for &(point, factor) in terms {
            for &(other, other_factor) in terms {
                (0..2).for_each(|axis| {
                    system.add(2 * point + axis, 2 * other + axis, stiffness * factor * other_factor)
                });
            }
        }
    });
    (0..2 * bend.shifts.len()).for_each(|unknown| system.add(unknown, unknown, FADING * stiffness));
}
