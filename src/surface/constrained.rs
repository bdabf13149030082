//! A surface within a region: its lowest point, its window, and the gradients that balance there.

use super::bottom::{FURTHEST, USUAL_REACH};
use super::overview::Overview;
use super::region::{Region, grid};
use crate::formula::Formula;
use crate::optim::vector::dot;
use crate::race::rounded;
use serde::Serialize;
use std::array::from_fn;

type Point = [f64; 2];

/// Projected descent starts from this many of a grid's lowest points, and tries this many steps from each.
const STARTS: usize = 3;
const TRIALS: usize = 150;
/// The goal is to close all but this share of the gap from the start, or of 1 if that is less.
const GOAL: f64 = 0.01;
/// A constraint is active if its edge is within this share of the point's size.
const ACTIVE: f64 = 1e-6;
/// The window's half height is a multiple of this, and so is its centre, so that it holds still under a small edit.
const WINDOW_STEP: f64 = 0.25;
/// The window leaves this much room around what it shows.
const MARGIN: f64 = 1.3;
/// A default start lies this share of the way from the edge to the region's centre.
const CLEARANCE: f64 = 0.2;

/// One active constraint's share in balancing the gradient: ∇f + Σ multiplier · ∇g = 0.
#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ActiveConstraint {
    /// Its place among the constraints.
    pub index: usize,
    /// Its Lagrange multiplier.
    pub multiplier: f64,
    /// Its gradient times that.
    pub force: [f64; 2],
}

/// Whether the formula's Hessian has no negative eigenvalue on some grids.
pub fn looks_convex(formula: &Formula, centre: Point) -> bool {
    let points =
        [1.0, 10.0].into_iter().flat_map(|factor| grid(centre, factor * USUAL_REACH, formula.dimension));
    !formula.has_kinks()
        && points.map(|at| formula.derivatives(at)).all(|at| {
            let [low, high] = at.curvatures();
            at.value.is_nan() || low >= -f64::EPSILON.sqrt() * high.abs()
        })
}

/// Projected gradient descent, whose step doubles after a gain and is quartered otherwise.
fn descend(formula: &Formula, region: &Region, mut x: Point) -> Point {
    let mut here = formula.derivatives(x);
    let mut step = here.gradient[0].hypot(here.gradient[1]).recip().min(FURTHEST);
    for _ in 0..TRIALS {
        let next = region.nearest(from_fn(|i| x[i] - step * here.gradient[i]), [1.0; 2]);
        let (there, way): (_, Point) = (formula.derivatives(next), from_fn(|i| next[i] - x[i]));
        if way[0].hypot(way[1]) <= 1e-12 * x[0].hypot(x[1]) {
            break;
        }
        // The secant gives the step that suits the curvature along the way (Barzilai and Borwein 1988).
        let secant = dot(&way, &way) / (dot(&way, &there.gradient) - dot(&way, &here.gradient));
        if there.value < here.value {
            (x, here, step) = (next, there, if secant > 0.0 { secant.min(1e3 * step) } else { 2.0 * step });
        } else {
            step /= 4.0;
        }
    }
    x
}

impl Overview {
    /// The overview of the same surface within a region. `is_convex` says whether the formula is.
    pub fn within(self, formula: &Formula, region: &Region, is_convex: bool) -> Self {
        let (free, centre) = (self.minima.iter().copied().filter(|_| self.has_bottom), region.centre);
        let is_feasible = |at: &Point| region.excess(*at) <= 0.0;
        let mut minima: Vec<Point> = free.clone().filter(is_feasible).collect();
        if minima.is_empty() && region.is_convex && (is_convex || self.has_bottom || region.extent.is_some())
        {
            let reach = region.extent.map_or(2.0 * USUAL_REACH, |[x, y]| (x[1] - x[0]).max(y[1] - y[0]));
            let others = grid(centre, reach, formula.dimension)
                .filter(|_| !is_convex)
                .chain(free.clone())
                .chain([centre]);
            let mut starts: Vec<_> = others
                .map(|at| region.nearest(at, [1.0; 2]))
                .map(|at| (formula.value(at), at))
                .filter(|start| start.0.is_finite())
                .collect();
            starts.sort_by(|a, b| a.0.total_cmp(&b.0));
            let ends = starts.into_iter().take(STARTS).map(|(_, start)| descend(formula, region, start));
            let best = ends.min_by(|a, b| formula.value(*a).total_cmp(&formula.value(*b)));
            minima.extend(best.filter(|at| at[0].hypot(at[1]) < FURTHEST));
        }
        let corners = region.extent.into_iter().flat_map(|[x, y]| [[x[0], y[0]], [x[1], y[1]]]);
        let size = region
            .extent
            .map_or(USUAL_REACH / 2.0, |[x, y]| (x[1] - x[0]).max(y[1] - y[0]) / 2.0)
            .max(f64::EPSILON);
        let is_near = |at: &Point| (at[0] - centre[0]).hypot(at[1] - centre[1]) < 6.0 * size;
        let shown: Vec<_> =
            corners.chain(minima.clone()).chain(free.filter(is_near)).chain([centre]).collect();
        let bounds: [Point; 2] = from_fn(|i| {
            shown.iter().fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at[i]), high.max(at[i])])
        });
        let half = MARGIN * bounds.iter().map(|[low, high]| (high - low) / 2.0).fold(size, f64::max);
        let unit = WINDOW_STEP * half.log2().floor().exp2();
        let (half, middle) = (
            (half / unit).ceil() * unit,
            bounds.map(|[low, high]| ((low + high) / 2.0 / unit).round() * unit),
        );
        let window = [
            [middle[0] - half * 4.0 / 3.0, middle[0] + half * 4.0 / 3.0],
            [middle[1] - half, middle[1] + half],
        ];

        // The start is the feasible point that is highest, of some that keep clear of the edge.
        let near = grid(middle, half, formula.dimension)
            .map(|at| if region.is_convex { region.nearest(at, [1.0; 2]) } else { at });
        let inward = if region.is_convex { CLEARANCE } else { 0.0 };
        let clear = near.map(|at| from_fn(|i| rounded(at[i] + inward * (centre[i] - at[i]))));
        let start = clear
            .filter(|at| is_feasible(at) && formula.value(*at).is_finite())
            .max_by(|a, b| formula.value(*a).total_cmp(&formula.value(*b)))
            .unwrap_or(centre);
        let lowest = minima.first().map(|&at| formula.value(at));
        let goal = lowest
            .map(|lowest| lowest + GOAL * (formula.value(start) - lowest).min(1.0))
            .filter(|&goal| Some(goal) > lowest);
        Self { window, has_bottom: lowest.is_some(), minima, goal, start }
    }
}

/// The constraints that are active at a minimum, with the multipliers that best balance `gradient`.
pub fn balance(region: &Region, at: Point, gradient: Point) -> Vec<ActiveConstraint> {
    let jets = region.constraints.iter().map(|constraint| constraint.g.derivatives(at)).enumerate();
    let reach = ACTIVE * at[0].hypot(at[1]).max(1.0);
    let active: Vec<_> = jets
        .filter(|(_, g)| g.value.abs() < reach * g.gradient[0].hypot(g.gradient[1]))
        .map(|(index, g)| (index, g.gradient))
        .collect();
    let share = |(index, normal): (usize, Point), multiplier: f64| ActiveConstraint {
        index,
        multiplier,
        force: normal.map(|part| part * multiplier),
    };
    let cross = |a: Point, b: Point| a[0] * b[1] - a[1] * b[0];
    let singles = active.iter().map(|&a| vec![share(a, -dot(&gradient, &a.1) / dot(&a.1, &a.1))]);
    let pairs = active.iter().flat_map(|&a| {
        active.iter().filter(move |b| a.0 < b.0).map(move |&b| {
            vec![
                share(a, cross(b.1, gradient) / cross(a.1, b.1)),
                share(b, cross(gradient, a.1) / cross(a.1, b.1)),
            ]
        })
    });
    let is_allowed = |one: &ActiveConstraint| {
        one.multiplier.is_finite() && (one.multiplier >= 0.0 || region.constraints[one.index].is_equality)
    };
    let is_balanced = |all: &Vec<ActiveConstraint>| {
        let left: Point = from_fn(|i| gradient[i] + all.iter().map(|one| one.force[i]).sum::<f64>());
        all.iter().all(is_allowed) && dot(&left, &left) <= ACTIVE * dot(&gradient, &gradient)
    };
    singles.chain(pairs).find(is_balanced).unwrap_or_default()
}
