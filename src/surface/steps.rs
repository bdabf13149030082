//! The default step sizes on a surface, and the length of a run.

use super::Shape;
use crate::formula::Formula;
use crate::optim::{Family, MOMENTUM_DIVISOR};

/// A plain step times the largest curvature. It is a quarter of the stable limit, as the path may meet more.
const OF_CURVATURE: f64 = 0.5;
/// No plain step moves more than this share of the way, so that a steep start does not leave the window.
const LONGEST_MOVE: f64 = 0.3;
/// A formula is curved if its slope would change by this share along the way. Otherwise it has only creases.
const CURVED: f64 = 0.1;
/// On creases a fixed step never settles, so it moves only this share of the way.
const MOVE_ON_CREASES: f64 = 0.01;
/// Adagrad's first move is its step size, and later ones shrink, so a few first moves span the way.
const ACCUMULATED_MOVES: f64 = 8.0;
/// Adam and its kin move by about their step size each time, and arrive in about this many steps.
const NORMALIZED_MOVES: f64 = 100.0;
/// If each step closes this share of the gap in the gentlest direction, a short run closes 98% of it.
const QUICK: f64 = 0.01;
const SHORT_RUN: u64 = 400;
/// About what a long, flat valley such as Rosenbrock's takes.
const LONG_RUN: u64 = 3000;

/// Step sizes that work, and how many steps they need.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub plain: f64,
    pub momentum: f64,
    pub accumulated: f64,
    pub normalized: f64,
    pub length: u64,
}

impl Steps {
    /// The step for a rule of this family.
    pub fn of(&self, family: Family) -> f64 {
        match family {
            Family::Accumulated => self.accumulated,
            Family::Normalized => self.normalized,
            Family::Momentum => self.momentum,
            _ => self.plain,
        }
    }

    /// A generous bound on the curvature that a racer meets. Half a plain step is stable under momentum too.
    pub fn smoothness(&self) -> f64 {
        (self.plain * OF_CURVATURE).recip()
    }

    /// A linear function has no creases for a long step to bounce on.
    pub fn for_linear_program(self) -> Self {
        let longer = LONGEST_MOVE / MOVE_ON_CREASES;
        Self { plain: self.plain * longer, momentum: self.momentum * longer, length: SHORT_RUN, ..self }
    }

    /// Plain steps are a little under the stable limit in Rosenbrock's valley, and well under it on the others.
    pub fn of_shape(shape: Shape) -> Self {
        match shape {
            Shape::Rosenbrock => {
                Self { plain: 0.0015, momentum: 0.0005, accumulated: 0.5, normalized: 0.01, length: LONG_RUN }
            }
            _ => Self { plain: 0.3, momentum: 0.06, accumulated: 0.5, normalized: 0.04, length: SHORT_RUN },
        }
    }

    /// Steps from the curvature on the straight way from `start` to the nearest minimum, in the proportions
    /// that suit the built-in valley.
    pub fn of_formula(
        formula: &Formula,
        minima: &[[f64; 2]],
        window: [[f64; 2]; 2],
        start: [f64; 2],
    ) -> Self {
        let distance = |[x, y]: &[f64; 2]| (x - start[0]).hypot(y - start[1]);
        let end = minima.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(start);
        let reach = distance(&end).max((window[1][1] - window[1][0]) / 2.0);
        // The end itself is left out, since a cone's curvature is infinite there.
        let way = (0..10).map(|k| {
            formula
                .derivatives([0, 1].map(|axis| start[axis] + f64::from(k) / 10.0 * (end[axis] - start[axis])))
        });
        let largest =
            |sizes: &mut dyn Iterator<Item = f64>| sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
        let curvature = largest(&mut way.clone().flat_map(|at| at.curvatures().map(f64::abs)));
        let slope = largest(&mut way.map(|at| at.gradient[0].hypot(at.gradient[1])));
        let plain = if curvature * reach > CURVED * slope {
            (OF_CURVATURE / curvature).min(LONGEST_MOVE * reach / slope)
        } else {
            MOVE_ON_CREASES * reach / slope
        };
        let plain = if plain.is_finite() { plain.clamp(1e-25, 1e25) } else { 1.0 };
        let gentlest = formula.derivatives(end).curvatures()[2 - formula.dimension];
        let length = if plain * gentlest > QUICK || minima.is_empty() { SHORT_RUN } else { LONG_RUN };
        Self {
            plain,
            momentum: plain / MOMENTUM_DIVISOR,
            accumulated: reach / ACCUMULATED_MOVES,
            normalized: reach / NORMALIZED_MOVES,
            length,
        }
    }
}
