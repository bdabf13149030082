//! The feasible sets that have a projection in closed form.

use super::split::{FeasibleSet, LogBarrier, sign};
use super::vector::dot;
use crate::settings::{Form, Value};
use crate::{Error, Result};

/// Newton's method finds the multiplier of a ball in a few rounds, and in one for the plain distance.
const MOST_ROUNDS: usize = 100;

/// A set of the setting `set`.
#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    /// Each weight lies between its two bounds, which may be infinite.
    Box(Vec<[f64; 2]>),
    /// The weights' length is at most this.
    Ball(f64),
    /// The sum of their magnitudes is at most this.
    L1Ball(f64),
    /// None is negative, and they sum to 1.
    Simplex,
}

impl Set {
    /// Reads the setting `set` of a problem with `count` weights. Fails if the set is empty.
    pub fn read(form: &mut Form, count: usize) -> Result<Option<Self>> {
        form.field("set", "Feasible set", "The set that the weights must stay in.").group(|form| {
            let kinds = [
                ("none", "None"),
                ("box", "Box"),
                ("ball", "Ball"),
                ("l1Ball", "L1 ball"),
                ("simplex", "Simplex"),
            ];
            let kind = form
                .field("kind", "Feasible set", "The set to stay in.")
                .one_of(kinds.into(), Some("none"))?;
            let kind = kinds[kind].0;
            let has_bound = form.given("low").or(form.given("high")).is_some();
            let mut side = |key, label, usual: f64| {
                let is_list = form.given(key).is_some_and(|given| given.as_numbers().is_some());
                let field = form.field(key, label, "One for all weights, or a list.").when(kind == "box");
                if is_list {
                    let names = Vec::from_iter((1..=count).map(|index| index.to_string()));
                    return field.numbers(&names, f64::NEG_INFINITY..=f64::INFINITY, &[]);
                }
                let field = field.or_own("ArrayLike<number>").slider(-3.0, 3.0);
                let bound = field.number_or_null(
                    f64::NEG_INFINITY..=f64::INFINITY,
                    (!has_bound).then_some(usual),
                    "no bound",
                )?;
                Ok(vec![bound.unwrap_or(usual * f64::INFINITY); count])
            };
            let (low, high) = (side("low", "Lower bound", -1.0)?, side("high", "Upper bound", 1.0)?);
            let radius = form
                .field("radius", "Radius", "How large the ball is.")
                .when(kind == "ball" || kind == "l1Ball")
                .slider(0.05, 4.0)
                .number(1e-30..=1e30, 1.0)?;
            let bounds: Vec<_> = low.into_iter().zip(high).map(<[f64; 2]>::from).collect();
            let is_empty = |[low, high]: &&[f64; 2]| low.max(f64::MIN) > high.min(f64::MAX);
            if let (Some(&[low, high]), "box") = (bounds.iter().find(is_empty), kind) {
                let allowed = format!("at most the upper bound, {}, or the box is empty", Value::from(high));
                return Err(Error::invalid(form.path("low"), Value::from(low), allowed));
            }
            Ok(match kind {
                "box" => Some(Self::Box(bounds)),
                "ball" => Some(Self::Ball(radius)),
                "l1Ball" => Some(Self::L1Ball(radius)),
                "simplex" => Some(Self::Simplex),
                _ => None,
            })
        })
    }
}

/// Lowers each entry by θ times its scale, but not below 0, with the θ that makes them sum to `total` (Held and others 1974).
fn onto_simplex(v: &mut [f64], scales: &[f64], total: f64) {
    let mut order = Vec::from_iter(0..v.len());
    order.sort_by(|&a, &b| (v[b] / scales[b]).total_cmp(&(v[a] / scales[a])));
    let (mut sum, mut scale, mut theta) = (0.0, 0.0, f64::NEG_INFINITY);
    for i in order {
        (sum, scale) = (sum + v[i], scale + scales[i]);
        theta = theta.max((sum - total) / scale);
    }
    v.iter_mut().zip(scales).for_each(|(v, scale)| *v = (*v - theta * scale).max(0.0));
}

impl FeasibleSet for Set {
    fn project(&self, v: &mut [f64], scales: &[f64]) {
        match *self {
            Self::Box(ref bounds) => {
                v.iter_mut().zip(bounds).for_each(|(v, &[low, high])| *v = v.clamp(low, high))
            }
            Self::Simplex => onto_simplex(v, scales, 1.0),
            Self::L1Ball(radius) if v.iter().map(|v| v.abs()).sum::<f64>() > radius => {
                let mut sizes: Vec<f64> = v.iter().map(|v| v.abs()).collect();
                onto_simplex(&mut sizes, scales, radius);
                v.iter_mut().zip(sizes).for_each(|(v, size)| *v = sign(*v) * size + 0.0);
            }
            Self::L1Ball(_) => {}
            Self::Ball(radius) => {
                // The answer is vᵢ / (1 + μ · scaleᵢ), and 1 / length is nearly linear in μ (Moré and Sorensen 1983).
                let (from, mut mu) = (v.to_vec(), 0.0);
                for _ in 0..MOST_ROUNDS {
                    let square = dot(v, v);
                    if square.sqrt() <= radius * (1.0 + 4.0 * f64::EPSILON) {
                        break;
                    }
                    let slope: f64 = v.iter().zip(scales).map(|(z, s)| z * z * s / (1.0 + mu * s)).sum();
                    mu += square / slope * (square.sqrt() / radius - 1.0);
                    (0..v.len()).for_each(|i| v[i] = from[i] / (1.0 + mu * scales[i]));
                }
            }
        }
    }

    fn bounds(&self) -> Option<&[[f64; 2]]> {
        if let Self::Box(bounds) = self { Some(bounds) } else { None }
    }

    fn is_simplex(&self) -> bool {
        *self == Self::Simplex
    }

    fn furthest_downhill(&self, g: &[f64]) -> Option<Vec<f64>> {
        let best = |key: fn(f64) -> f64| (0..g.len()).min_by(|&a, &b| key(g[a]).total_cmp(&key(g[b])));
        let on_axis = |axis: usize, at: f64| (0..g.len()).map(|i| if i == axis { at } else { 0.0 }).collect();
        match *self {
            Self::Box(ref bounds) => (bounds.as_flattened().iter().all(|bound| bound.is_finite()))
                .then(|| bounds.iter().zip(g).map(|(ends, &g)| ends[usize::from(g < 0.0)]).collect()),
            Self::Ball(radius) => {
                let length = dot(g, g).sqrt().max(f64::MIN_POSITIVE);
                Some(g.iter().map(|g| -g / length * radius).collect())
            }
            Self::L1Ball(radius) => best(|g| -g.abs()).map(|axis| on_axis(axis, -radius * sign(g[axis]))),
            Self::Simplex => best(|g| g).map(|axis| on_axis(axis, 1.0)),
        }
    }

    fn centre(&self, dimension: usize) -> Option<Vec<f64>> {
        let middle = |&[low, high]: &[f64; 2]| {
            let margin = ((high - low) / 2.0).min(1.0);
            (low < high).then(|| 0_f64.max(low + margin).min(high - margin))
        };
        match self {
            Self::Box(bounds) => bounds.iter().map(middle).collect(),
            Self::Ball(_) => Some(vec![0.0; dimension]),
            Self::L1Ball(_) => None,
            Self::Simplex => Some(vec![(dimension as f64).recip(); dimension]),
        }
    }

    fn barrier(&self, x: &[f64]) -> Option<LogBarrier> {
        let (n, normal) = (x.len(), self.is_simplex().then(|| vec![1.0; x.len()]));
        let mut sum =
            LogBarrier { value: 0.0, gradient: vec![0.0; n], hessian: vec![0.0; n * n], count: 0, normal };
        if let Self::Ball(radius) = self {
            let slack = Some(radius * radius - dot(x, x)).filter(|&slack| slack > 0.0)?;
            let gradient: Vec<f64> = x.iter().map(|x| 2.0 * x / slack).collect();
            let entry =
                |at: usize| gradient[at / n] * gradient[at % n] + f64::from(at / n == at % n) * 2.0 / slack;
            return Some(LogBarrier {
                value: -slack.ln(),
                hessian: (0..n * n).map(entry).collect(),
                gradient,
                count: 1,
                ..sum
            });
        }
        for (i, x) in x.iter().enumerate() {
            let [low, high] = if let Self::Box(bounds) = self { bounds[i] } else { [0.0, f64::INFINITY] };
            for (slack, side) in
                [(x - low, -1.0), (high - x, 1.0)].into_iter().filter(|(slack, _)| slack.is_finite())
            {
                sum.value -= Some(slack).filter(|&slack| slack > 0.0)?.ln();
                sum.gradient[i] += side / slack;
                sum.hessian[i * n + i] += slack.powi(-2);
                sum.count += 1;
            }
        }
        Some(sum)
    }
}
