//! The part of the plane that some constraints allow.
//!
//! Projection is by supporting hyperplanes (Veinott 1967): the point is projected on a polygon around the region, and
//! each time that it lands outside, the polygon is cut along a tangent. That needs a convex region, but no convex formula.

use super::constraint::Constraint;
use crate::optim::vector::dot;
use crate::optim::{FeasibleSet, LogBarrier};
use std::array::from_fn;

type Point = [f64; 2];

/// Each cut at least halves the error, so this many reach rounding.
const MOST_CUTS: usize = 80;
/// A constraint holds if it is broken by less than this share of the point's size.
const ROUNDING: f64 = 1e-15;
/// The search for a feasible point lays a grid of this many steps each way over squares of these half sides.
const GRID_STEPS: i32 = 8;
const REACHES: [f64; 7] = [3.0, 0.3, 30.0, 300.0, 3e3, 3e4, 3e5];
/// It then closes in on the deepest point with this many finer grids.
const ZOOMS: i32 = 24;
/// A point this many times the region's size away stands for one at infinity.
const FAR: f64 = 1e6;

/// A region that is not empty.
#[derive(Clone)]
pub struct Region {
    pub constraints: Vec<Constraint>,
    /// A point of it, as deep inside as was found.
    pub centre: Point,
    pub is_convex: bool,
    /// The ranges of x and y that hold it, if it is bounded and convex.
    pub extent: Option<[[f64; 2]; 2]>,
    has_room: bool,
}

/// The half-plane normal · z ≤ level, whose normal has length 1.
#[derive(Clone, Copy)]
struct Cut {
    normal: Point,
    level: f64,
}

impl Cut {
    /// The linearization of a constraint at a point.
    fn of(constraint: &Constraint, at: Point) -> Self {
        let jet = constraint.g.derivatives(at);
        let length = jet.gradient[0].hypot(jet.gradient[1]);
        let normal = jet.gradient.map(|part| part / length);
        Self { normal, level: dot(&normal, &at) - jet.value / length }
    }

    /// The point of its edge that is nearest to `v`, of those that the `earlier` cuts allow.
    fn nearest(self, v: Point, scales: Point, earlier: &[Self]) -> Point {
        let (foot, along) = (self.normal.map(|part| part * self.level), [-self.normal[1], self.normal[0]]);
        let weighted: Point = from_fn(|i| along[i] / scales[i]);
        let mut t = (dot(&weighted, &v) - dot(&weighted, &foot)) / dot(&weighted, &along);
        for cut in earlier {
            let (slope, room) = (dot(&cut.normal, &along), cut.level - dot(&cut.normal, &foot));
            if slope.abs() > f64::EPSILON.sqrt() && slope * t > room {
                t = room / slope;
            }
        }
        from_fn(|i| foot[i] + t * along[i])
    }
}

fn between(a: Point, b: Point, share: f64) -> Point {
    from_fn(|i| a[i] + share * (b[i] - a[i]))
}

/// A point in one or two variables, as one in two.
pub(super) fn in_plane(x: &[f64]) -> [f64; 2] {
    [x[0], x.get(1).copied().unwrap_or(0.0)]
}

/// A square grid of points about `centre`, or in one variable a row of them.
pub fn grid(centre: Point, reach: f64, dimension: usize) -> impl Iterator<Item = Point> {
    let (rows, step) = (if dimension == 2 { GRID_STEPS } else { 0 }, reach / f64::from(GRID_STEPS));
    (-rows..=rows).flat_map(move |y| {
        (-GRID_STEPS..=GRID_STEPS)
            .map(move |x| [centre[0] + step * f64::from(x), centre[1] + step * f64::from(y)])
    })
}

impl Region {
    /// It is `None` if no point was found that meets all the constraints. `hint` is tried too.
    pub fn new(constraints: Vec<Constraint>, dimension: usize, hint: Point) -> Option<Self> {
        let mut region = Self { constraints, centre: hint, is_convex: true, extent: None, has_room: false };
        // Depth counts only up to the usual reach, so that the centre of an unbounded region stays near.
        let deepest = |points: &mut dyn Iterator<Item = Point>| {
            let rank = |at: Point| {
                let excess = region.excess(at);
                if excess < 0.0 { excess.max(-1.0) / (REACHES[0] + at[0].hypot(at[1])) } else { excess }
            };
            points
                .map(|at| region.on_equalities(at))
                .map(|at| (rank(at), at))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or((f64::INFINITY, hint))
        };
        let search = |reach: f64| {
            let mut best = deepest(&mut grid([0.0; 2], reach, dimension).chain([hint]));
            for zoom in 1..=ZOOMS {
                let finer = reach * 0.5_f64.powi(zoom);
                if best.0 < 0.0 && region.excess(best.1) < -finer {
                    break;
                }
                best = deepest(&mut grid(best.1, finer, dimension));
            }
            Some(best.1).filter(|&at| region.excess(at) <= ROUNDING * at[0].hypot(at[1]))
        };
        region.centre = REACHES.into_iter().find_map(search)?;
        region.has_room = region.excess(region.centre) < 0.0;
        region.is_convex = region.looks_convex(dimension);
        let end = |axis: usize, side: f64| {
            Some(region.support(from_fn(|i| if i == axis { -side } else { 0.0 }))?[axis])
        };
        let range =
            |axis| if axis < dimension { Some([end(axis, -1.0)?, end(axis, 1.0)?]) } else { Some([0.0; 2]) };
        region.extent = region.is_convex.then(|| Some([range(0)?, range(1)?])).flatten();
        Some(region)
    }

    /// About how far a point lies outside of the inequalities. It is negative inside them.
    pub fn excess(&self, at: Point) -> f64 {
        let distance = |constraint: &Constraint| {
            let jet = constraint.g.derivatives(at);
            let distance = jet.value / jet.gradient[0].hypot(jet.gradient[1]).max(f64::EPSILON);
            let distance = if constraint.is_equality {
                if distance.abs() > f64::EPSILON.sqrt() { distance.abs() } else { f64::MIN }
            } else {
                distance
            };
            if distance.is_nan() { f64::INFINITY } else { distance }
        };
        self.constraints.iter().map(distance).fold(f64::MIN, f64::max)
    }

    fn equalities(&self) -> Vec<Cut> {
        self.constraints
            .iter()
            .filter(|constraint| constraint.is_equality)
            .map(|constraint| Cut::of(constraint, [0.0; 2]))
            .flat_map(|cut| [cut, Cut { normal: cut.normal.map(|part| -part), level: -cut.level }])
            .collect()
    }

    fn on_equalities(&self, v: Point) -> Point {
        let cuts = self.equalities();
        cuts.last().map_or(v, |last| last.nearest(v, [1.0; 2], &cuts))
    }

    /// Whether the points between feasible points of some grids are feasible too.
    fn looks_convex(&self, dimension: usize) -> bool {
        let is_polygon = self.constraints.iter().all(|constraint| constraint.g.degree() <= 1.0);
        is_polygon
            || REACHES[..3].iter().all(|&reach| {
                let points = grid(self.centre, 2.0 * reach, dimension).map(|at| self.on_equalities(at));
                let inside: Vec<_> = points.filter(|&at| self.excess(at) <= 0.0).collect();
                let others =
                    |i: usize| [self.centre, inside[inside.len() - 1 - i], inside[i * i % inside.len()]];
                (0..inside.len()).all(|i| {
                    others(i).into_iter().all(|other| {
                        [0.23, 0.5]
                            .into_iter()
                            .all(|share| self.excess(between(inside[i], other, share)) <= f64::EPSILON.sqrt())
                    })
                })
            })
    }

    /// Where the way from the centre to `outside` breaks a constraint, by Newton's method within a bracket.
    fn crossing(&self, constraint: &Constraint, outside: Point) -> Point {
        let way: Point = from_fn(|i| outside[i] - self.centre[i]);
        let (mut low, mut high, mut share) = (0.0, 1.0, 1.0);
        for _ in 0..MOST_CUTS {
            let jet = constraint.g.derivatives(between(self.centre, outside, share));
            if jet.value <= 0.0 {
                low = share
            } else {
                high = share
            }
            let next = share - jet.value / dot(&jet.gradient, &way);
            if (next - share).abs() <= ROUNDING * share {
                break;
            }
            share = if next > low && next < high { next } else { (low + high) / 2.0 };
        }
        between(self.centre, outside, share)
    }

    /// The nearest point of a convex region.
    pub fn nearest(&self, v: Point, scales: Point) -> Point {
        let mut cuts = self.equalities();
        let mut z = cuts.last().map_or(v, |last| last.nearest(v, scales, &cuts));
        let mut edge = z;
        for _ in 0..MOST_CUTS {
            let is_broken = |constraint: &&Constraint| {
                !constraint.is_equality
                    && constraint.g.value(z).partial_cmp(&0.0).is_none_or(|order| order.is_gt())
            };
            let distance = |at: Point| (at[0] - self.centre[0]).hypot(at[1] - self.centre[1]);
            let crossings = self
                .constraints
                .iter()
                .filter(is_broken)
                .map(|constraint| (constraint, self.crossing(constraint, z)));
            let Some((constraint, at)) = crossings.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
            else {
                return z;
            };
            let cut = Cut::of(constraint, at);
            edge = at;
            let excess = dot(&cut.normal, &z) - cut.level;
            if excess.is_nan() || excess <= ROUNDING * (z[0].hypot(z[1]) + distance(z)) {
                break;
            }
            z = cut.nearest(v, scales, &cuts);
            cuts.push(cut);
        }
        edge
    }

    /// The point that lies furthest against `gradient`, unless the region goes on for ever that way.
    fn support(&self, gradient: Point) -> Option<Point> {
        let size = self.extent.map_or(self.centre[0].hypot(self.centre[1]).max(1.0) * FAR, |[x, y]| {
            (x[1] - x[0]).hypot(y[1] - y[0])
        });
        let length = gradient[0].hypot(gradient[1]).max(f64::MIN_POSITIVE);
        let end = self.nearest(from_fn(|i| self.centre[i] - gradient[i] / length * FAR * size), [1.0; 2]);
        (self.extent.is_some() || (end[0] - self.centre[0]).hypot(end[1] - self.centre[1]) < size / 10.0)
            .then_some(end)
    }
}

impl FeasibleSet for Region {
    fn project(&self, v: &mut [f64], scales: &[f64]) {
        if self.is_convex {
            let nearest = self.nearest(in_plane(v), [scales[0], scales[scales.len() - 1]]);
            v.copy_from_slice(&nearest[..v.len()]);
        }
    }

    fn is_convex(&self) -> bool {
        self.is_convex
    }

    fn furthest_downhill(&self, gradient: &[f64]) -> Option<Vec<f64>> {
        self.extent.and_then(|_| self.support(in_plane(gradient))).map(|end| end[..gradient.len()].to_vec())
    }

    fn centre(&self, dimension: usize) -> Option<Vec<f64>> {
        let is_smooth = !self.constraints.iter().any(|constraint| constraint.g.has_kinks());
        (self.has_room && is_smooth && self.equalities().len() <= 2)
            .then(|| self.centre[..dimension].to_vec())
    }

    fn barrier(&self, x: &[f64]) -> Option<LogBarrier> {
        let (n, normal) = (x.len(), self.equalities().first().map(|cut| cut.normal[..x.len()].to_vec()));
        let mut sum =
            LogBarrier { value: 0.0, gradient: vec![0.0; n], hessian: vec![0.0; n * n], count: 0, normal };
        for constraint in self.constraints.iter().filter(|constraint| !constraint.is_equality) {
            let g = Some(constraint.g.derivatives(in_plane(x))).filter(|g| g.value < 0.0)?;
            (sum.value, sum.count) = (sum.value - (-g.value).ln(), sum.count + 1);
            (0..n).for_each(|i| sum.gradient[i] -= g.gradient[i] / g.value);
            for (i, j) in (0..n * n).map(|at| (at / n, at % n)) {
                sum.hessian[i * n + j] +=
                    g.gradient[i] * g.gradient[j] / (g.value * g.value) - g.hessian[i][j] / g.value;
            }
        }
        Some(sum)
    }
}
