//! The edge weights that keep every coupling of a training set at or above zero.
//!
//! With the features `a = [1, xᵢ, xⱼ]`, each edge demands `a · w ≥ 0`. Only the corners of the convex hull
//! of the points (xᵢ, xⱼ) matter, and together their demands make a cone in three dimensions.

use super::LabelledImage;
use crate::graphs::pairwise::grid_edges;
use crate::optim::vector::{add_scaled, dot};

type Point = [f64; 2];
type Vector = [f64; 3];

/// A projected point lies this far inside, relative to its size, so that no rounding puts it outside.
const MARGIN: f64 = 1e-10;

pub struct Cone {
    /// The features at the hull's corners, in order around it.
    corners: Vec<Vector>,
}

impl Cone {
    pub fn of(images: &[LabelledImage]) -> Self {
        let corners_of = |image: &LabelledImage| {
            let x = image.grey();
            hull(grid_edges(image.width(), image.height()).map(|[i, j]| [x[i], x[j]]).collect())
        };
        let corners = hull(images.iter().flat_map(corners_of).collect());
        Self { corners: corners.into_iter().map(|[a, b]| [1.0, a, b]).collect() }
    }

    /// Moves `w` to the nearest point of the cone.
    ///
    /// That point is the shortest `w + Σ μₖaₖ` with every μ ≥ 0 (Moreau's decomposition). The sum needs
    /// one corner, or two neighbouring ones, or else it reaches zero.
    pub fn project(&self, w: &mut Vector) {
        if self.weakest(w) >= 0.0 {
            return;
        }
        let sides = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let candidates =
            sides.clone().flat_map(|(a, b)| [Some(onto_face(*w, a)), onto_ridge(*w, a, b)]).flatten();
        let reaches_zero = self.corners.len() > 2 && sides.clone().all(|(a, b)| dot(&cross(a, b), w) <= 0.0);
        let nearest = candidates.min_by(|p, q| dot(p, p).total_cmp(&dot(q, q))).filter(|_| !reaches_zero);
        *w = nearest.unwrap_or_default();
        w[0] += (-self.weakest(w)).max(0.0) + MARGIN * dot(w, w).sqrt();
    }

    /// The lowest coupling of any edge.
    fn weakest(&self, w: &Vector) -> f64 {
        self.corners.iter().map(|a| dot(a, w)).fold(f64::INFINITY, f64::min)
    }
}

/// The shortest `w + μa` with μ ≥ 0.
fn onto_face(mut w: Vector, a: &Vector) -> Vector {
    let mu = (-dot(a, &w) / dot(a, a)).max(0.0);
    add_scaled(&mut w, mu, a);
    w
}

/// The shortest `w + μa + νb`, if it has μ and ν ≥ 0.
fn onto_ridge(w: Vector, a: &Vector, b: &Vector) -> Option<Vector> {
    let ridge = cross(a, b);
    let length = dot(&ridge, &ridge);
    let is_between = dot(&cross(b, &w), &ridge) >= 0.0 && dot(&cross(&w, a), &ridge) >= 0.0;
    (is_between && length > 0.0).then(|| ridge.map(|r| r * dot(&ridge, &w) / length))
}

fn cross(a: &Vector, b: &Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The corners of the convex hull, anticlockwise (Andrew's monotone chain).
fn hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|p, q| p[0].total_cmp(&q[0]).then(p[1].total_cmp(&q[1])));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut corners = lower_chain(points.iter());
    corners.extend(lower_chain(points.iter().rev()));
    corners
}

/// The hull from the first point up to, but without, the last.
fn lower_chain<'a>(points: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain: Vec<Point> = Vec::new();
    for &p in points {
        while let [.., a, b] = chain[..]
            && (b[0] - a[0]) * (p[1] - a[1]) <= (b[1] - a[1]) * (p[0] - a[0])
        {
            chain.pop();
        }
        chain.push(p);
    }
    chain.pop();
    chain
}
