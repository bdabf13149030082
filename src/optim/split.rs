//! An objective as f + h, where f is the loss and h is the part with a simple proximal step: an L1 penalty and a
//! feasible set. Every method for constrained or non-smooth problems is written against [`Split`].

use super::Answer;
use super::vector::{difference, dot};
use std::ops::Range;
use std::sync::Arc;

/// A set that the weights must stay in. An operation that it cannot do gives `None`.
pub trait FeasibleSet: Send + Sync {
    /// Moves `v` to the nearest point of the set, by the distance Σ (zᵢ − vᵢ)² / `scales`ᵢ.
    fn project(&self, v: &mut [f64], scales: &[f64]);

    /// Whether it is convex. Otherwise nothing is projected on it.
    fn is_convex(&self) -> bool {
        true
    }

    /// Whether it is the probability simplex.
    fn is_simplex(&self) -> bool {
        false
    }

    /// The two bounds of each weight, if it is a box.
    fn bounds(&self) -> Option<&[[f64; 2]]> {
        None
    }

    /// Its point with the least inner product with `gradient`, if it is bounded and convex.
    fn furthest_downhill(&self, gradient: &[f64]) -> Option<Vec<f64>>;

    /// A point well inside it, if it has a [`FeasibleSet::barrier`].
    fn centre(&self, dimension: usize) -> Option<Vec<f64>>;

    /// Its log barrier at a point that is strictly inside.
    fn barrier(&self, x: &[f64]) -> Option<LogBarrier>;
}

/// The function −Σ log(−gᵢ) of the constraints gᵢ ≤ 0, near one point.
pub struct LogBarrier {
    /// Its value.
    pub value: f64,
    /// Its gradient.
    pub gradient: Vec<f64>,
    /// Its second derivatives, row by row.
    pub hessian: Vec<f64>,
    /// How many inequalities there are.
    pub count: usize,
    /// The normal of the plane that the set lies in, if it has an equality.
    pub normal: Option<Vec<f64>>,
}

/// What is known of the curvature of f.
pub trait Curvature: Send + Sync {
    /// The smoothness constant L, which is the largest curvature in any direction.
    fn largest(&self) -> f64;

    /// A matrix that bounds the Hessian from above, among these parameters and row by row. For a quadratic it is exact.
    fn bound(&self, params: &[usize]) -> Vec<f64> {
        let (n, largest) = (params.len(), self.largest());
        (0..n * n).map(|at| if at / n == at % n { largest } else { 0.0 }).collect()
    }

    /// For a mean of row losses with kinks: updates ADMM's multiplier of each row, and gives the gradient at `x` of the
    /// quadratic that then stands for f.
    fn split_rows(&self, _x: &[f64], _multipliers: &mut Vec<f64>) -> Option<Vec<f64>> {
        None
    }
}

/// The two parts of an objective.
#[derive(Clone)]
pub struct Split {
    /// The factor of the weights' L1 norm in h.
    pub l1: f64,
    /// The set outside of which h is infinite.
    pub set: Option<Arc<dyn FeasibleSet>>,
    /// The parameters that h bears on. The others, such as biases, are free.
    pub weights: Arc<[usize]>,
    /// The curvature of f.
    pub curvature: Arc<dyn Curvature>,
    /// Whether f has no kinks.
    pub is_smooth: bool,
    /// Whether f is known to be convex.
    pub is_convex: bool,
    /// Whether f is a quadratic.
    pub is_quadratic: bool,
}

impl Curvature for f64 {
    fn largest(&self) -> f64 {
        *self
    }
}

/// The sign, and 0 at 0, which is the shortest subgradient of |x|.
pub fn sign(x: f64) -> f64 {
    f64::from(x > 0.0) - f64::from(x < 0.0)
}

/// The proximal step of `threshold` · |x|.
pub fn soft_threshold(x: f64, threshold: f64) -> f64 {
    x - x.clamp(-threshold, threshold)
}

impl Split {
    /// A smooth f with h = 0, whose weights are the parameters in this range.
    pub fn smooth(weights: Range<usize>, curvature: Arc<dyn Curvature>) -> Self {
        let weights = weights.collect();
        Self {
            l1: 0.0,
            set: None,
            weights,
            curvature,
            is_smooth: true,
            is_convex: false,
            is_quadratic: false,
        }
    }

    /// What a rule holds until it is given its problem's.
    pub(super) fn blank() -> Self {
        Self::smooth(0..0, Arc::new(1.0))
    }

    /// Whether h is anything but 0.
    pub fn has_proximal_part(&self) -> bool {
        self.l1 > 0.0 || self.set.is_some()
    }

    /// The entries of `x` that belong to weights.
    pub fn weights_of(&self, x: &[f64]) -> Vec<f64> {
        self.weights.iter().map(|&i| x[i]).collect()
    }

    /// Replaces those entries.
    pub fn set_weights(&self, x: &mut [f64], weights: &[f64]) {
        self.weights.iter().zip(weights).for_each(|(&i, &weight)| x[i] = weight);
    }

    /// Adds `factor` times the L1 penalty at `x` to an answer, with its subgradient.
    pub fn add_penalty(&self, x: &[f64], factor: f64, answer: &mut Answer) {
        for &i in self.weights.iter().filter(|_| self.l1 > 0.0) {
            answer.gradient[i] += factor * self.l1 * sign(x[i]);
            answer.value = answer.value.map(|value| value + factor * self.l1 * x[i].abs());
        }
    }

    /// Moves `x` to the nearest point of the set. A rule that scales each parameter's step gives its `scales`: with
    /// the plain distance it would come to rest at a point that is not the optimum (Duchi and others 2011).
    pub fn project(&self, x: &mut [f64], scales: Option<&[f64]>) {
        let Some(set) = &self.set else { return };
        let mut weights = self.weights_of(x);
        let scales = scales.map_or_else(|| vec![1.0; weights.len()], |scales| self.weights_of(scales));
        set.project(&mut weights, &scales);
        self.set_weights(x, &weights);
    }

    /// The z that minimizes h(z) + ‖z − v‖² / (2 · `step`). For each set that goes with a penalty, that is soft
    /// thresholding and then projection (Yu 2013). On the simplex the penalty is a constant.
    pub fn prox(&self, v: &[f64], step: f64) -> Vec<f64> {
        let mut z = v.to_vec();
        if !self.set.as_ref().is_some_and(|set| set.is_simplex()) {
            self.weights.iter().for_each(|&i| z[i] = soft_threshold(z[i], step * self.l1));
        }
        self.project(&mut z, None);
        z
    }

    /// The corner of the set that Frank-Wolfe heads for from `x`, and its gap, which for a convex f bounds f − f*.
    pub fn frank_wolfe_gap(&self, x: &[f64], gradient: &[f64]) -> Option<(Vec<f64>, f64)> {
        let mut corner = x.to_vec();
        self.set_weights(&mut corner, &self.set.as_ref()?.furthest_downhill(&self.weights_of(gradient))?);
        let gap = dot(gradient, &difference(x, &corner));
        Some((corner, gap))
    }

    /// Whether that gap is defined.
    pub fn has_gap(&self) -> bool {
        let is_bounded =
            |set: &Arc<dyn FeasibleSet>| set.furthest_downhill(&vec![1.0; self.weights.len()]).is_some();
        self.is_smooth && self.l1 == 0.0 && self.set.as_ref().is_some_and(is_bounded)
    }

    /// Why a method that needs the gradient of f cannot run.
    pub(super) fn check_smooth(&self) -> Result<(), &'static str> {
        self.is_smooth
            .then_some(())
            .ok_or("needs a smooth loss, and this one has kinks. Try ADMM or subgradient descent")
    }
}
