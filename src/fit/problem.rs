//! A fit, and the facts that a race needs of it.

use super::basis::Basis;
use super::network::{Activation, Network};
use super::row_loss::RowLoss;
use super::steps::Steps;
use super::table::Table;
use crate::Result;
use crate::optim::{Set, Split};
use crate::race::{About, Clock, ItemSampler, Objective, ParamGroup, Problem, Score, ScoreRole};
use crate::settings::Form;
use std::sync::Arc;

/// A pass of more multiplications than this takes too long to be made at every point of a curve or of a map.
const COSTLY_SCORE: u64 = 200_000;
const COSTLY_MAP: u64 = 20_000;

/// What a value is shifted and scaled by, to have a mean of 0 and a standard deviation of 1.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub mean: f64,
    pub deviation: f64,
}

impl Scaling {
    pub const NONE: Self = Self { mean: 0.0, deviation: 1.0 };

    /// The divisor is n, as in scikit-learn.
    ///
    /// A constant becomes exactly 0, and so do values that differ only in their last digits. Taking off the mean
    /// would leave its rounding error, to which Newton's method gives a huge weight, as it ignores a column's scale.
    pub fn of(values: &[f64]) -> Self {
        Self::of_columns(values.chunks(1), 1)[0]
    }

    /// That of each column of some rows, which are read in their order.
    pub fn of_columns<'a>(rows: impl Iterator<Item = &'a [f64]> + Clone, width: usize) -> Vec<Self> {
        /// Values whose range is under this share of their size differ only by rounding.
        const ROUNDING: f64 = 1e-14;
        let (mut lows, mut highs, mut sums, mut squares, mut count) =
            (vec![f64::MAX; width], vec![f64::MIN; width], vec![0.0; width], vec![0.0; width], 0.0);
        for row in rows.clone() {
            count += 1.0;
            for (((low, high), sum), &value) in lows.iter_mut().zip(&mut highs).zip(&mut sums).zip(row) {
                (*low, *high, *sum) = (low.min(value), high.max(value), *sum + value);
            }
        }
        let means: Vec<f64> = sums.iter().map(|sum| sum / count).collect();
        for row in rows {
            squares
                .iter_mut()
                .zip(row)
                .zip(&means)
                .for_each(|((square, value), mean)| *square += (value - mean).powi(2));
        }
        let scaling = |i: usize| {
            let (range, deviation) = (highs[i] - lows[i], (squares[i] / count).sqrt());
            match range <= ROUNDING * highs[i].abs() {
                true => Self { mean: lows[i], deviation: f64::INFINITY },
                false => Self { mean: means[i], deviation: if deviation > 0.0 { deviation } else { range } },
            }
        };
        (0..width).map(scaling).collect()
    }
}

/// The least and the greatest of some values.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

/// A table, and a model to fit to it.
pub struct FitProblem {
    pub(super) table: Table,
    /// The rows of the table that are trained on, and those that are not, each in their order.
    pub(super) training: Vec<usize>,
    pub(super) held_out: Vec<usize>,
    pub(super) network: Network,
    pub(super) standardize: bool,
    pub(super) input_scalings: Vec<Scaling>,
    /// What a network's output is stretched by to give a numeric target.
    pub(super) output_scaling: Scaling,
    pub(super) l2: f64,
    pub(super) l1: f64,
    pub(super) set: Option<Set>,
    pub(super) row_loss: RowLoss,
    pub(super) basis: Option<Basis>,
    /// The smoothness constant, once it has been worked out.
    pub(super) smoothness: std::sync::OnceLock<f64>,
    /// Whether it has the score [`Score::GAP`].
    pub(super) has_gap: bool,
    pub(super) start: Vec<f64>,
    pub(super) sampler: ItemSampler,
    pub(super) steps: Steps,
    /// See [`FitProblem::magnitudes`].
    pub(super) magnitudes: std::sync::OnceLock<Vec<f64>>,
}

/// A fit, as one racer descends it.
#[derive(Clone)]
pub struct FitObjective {
    pub problem: Arc<FitProblem>,
    pub split: Split,
}

impl FitProblem {
    /// The names of what the model takes in: the table's features, or those of a basis.
    pub(super) fn input_names(&self) -> &[String] {
        self.basis.as_ref().map_or(&self.table.names, |basis| &basis.names)
    }

    /// Those of one row, before any scaling.
    pub(super) fn inputs(&self, row: usize) -> &[f64] {
        self.basis.as_ref().map_or_else(
            || self.table.row(row),
            |basis| &basis.rows[row * basis.names.len()..][..basis.names.len()],
        )
    }

    /// Whether the loss has no kinks, leaving the L1 penalty aside.
    pub(super) fn is_smooth(&self) -> bool {
        !self.row_loss.has_kinks()
            && (self.network.is_linear() || self.network.activation != Activation::Relu)
    }

    /// Whether it has an L1 penalty, a set, another loss or a basis.
    pub(super) fn is_extended(&self) -> bool {
        self.l1 > 0.0
            || self.set.is_some()
            || self.basis.is_some()
            || !matches!(self.row_loss, RowLoss::Usual)
    }

    /// The primary score.
    pub(super) fn penalized_loss(&self, x: &[f64], rows: &[usize]) -> f64 {
        self.loss_and_error(x, rows, None)[0] + self.penalty(x, None)
    }
}

/// The name of each parameter. Those that act on scaled features name no column, since they are not in its units.
pub(super) fn param_names(
    table: &Table,
    inputs: &[String],
    network: &Network,
    is_scaled: bool,
) -> Vec<String> {
    let mut names = Vec::new();
    for (index, layer) in network.layers.iter().enumerate() {
        let of_unit = |unit: usize| match (network.is_linear(), layer.biases.len()) {
            (true, 1) => String::new(),
            (true, _) => format!(" for {}", table.classes[unit]),
            _ => format!(" of unit {}.{}", index + 1, unit + 1),
        };
        let scaled = if is_scaled && index == 0 { "scaled " } else { "" };
        let input = |input: usize| {
            if index == 0 && !is_scaled { format!("on {}", inputs[input]) } else { (input + 1).to_string() }
        };
        names.extend(
            (0..layer.weights.len()).map(|at| {
                format!("{scaled}weight {}{}", input(at % layer.inputs), of_unit(at / layer.inputs))
            }),
        );
        names.extend((0..layer.biases.len()).map(|unit| format!("{scaled}bias{}", of_unit(unit))));
    }
    names
}

impl Problem for FitProblem {
    fn about(&self) -> About {
        let (rows, has_classes) = (self.training.len(), !self.table.classes.is_empty());
        let scores = [
            (true, Score::primary("loss", "Loss")),
            (has_classes, Score { key: "error", label: "Wrong classes", unit: "%", role: ScoreRole::Other }),
            (
                !self.held_out.is_empty(),
                Score { key: "heldOutLoss", label: "Held-out loss", unit: "", role: ScoreRole::HeldOut },
            ),
            (
                has_classes && !self.held_out.is_empty(),
                Score {
                    key: "heldOutError",
                    label: "Held-out wrong classes",
                    unit: "%",
                    role: ScoreRole::HeldOut,
                },
            ),
            (self.has_gap, Score::GAP),
        ];
        let groups = self.network.layers.iter().enumerate().flat_map(|(index, layer)| {
            [("weights", &layer.weights), ("biases", &layer.biases)].map(|(name, range)| ParamGroup {
                label: format!("Layer {} {name}", index + 1),
                start: range.start,
                count: range.len(),
            })
        });
        let work = self.table.targets.len() as u64 * self.network.dimension() as u64;
        let scores = scores.into_iter().filter_map(|(is_kept, score)| is_kept.then_some(score));
        About {
            groups: groups.collect(),
            cost_unit: "rows",
            pass_cost: Some(rows as u64),
            items: rows,
            clock: Clock::Cost,
            length: self.steps.length,
            costly_score: work > COSTLY_SCORE,
            costly_objective: work > COSTLY_MAP,
            map_reach: 1.5 * self.steps.weight_size,
            // A decay that suits weights of about 1 would hold larger ones far from their best values.
            weight_decay: crate::race::rounded(0.01 / self.steps.weight_size.max(1.0)),
            bound: 1e9 * self.start.iter().fold(self.steps.weight_size.max(1.0), |most, x| most.max(x.abs())),
            weights: param_names(&self.table, self.input_names(), &self.network, false),
            ..About::new(
                param_names(&self.table, self.input_names(), &self.network, self.standardize),
                scores.collect(),
            )
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn weights(&self, params: &[f64]) -> Option<Vec<f64>> {
        Some(self.unscaled(params))
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        let count = 1 + usize::from(!self.table.classes.is_empty());
        let mut scores = self.loss_and_error(x, &self.training, None)[..count].to_vec();
        scores[0] += self.penalty(x, None);
        if !self.held_out.is_empty() {
            scores.extend(&self.loss_and_error(x, &self.held_out, None)[..count]);
        }
        if let (true, Some(set)) = (self.has_gap, &self.set) {
            let mut gradient = vec![0.0; x.len()];
            self.loss_and_error(x, &self.training, Some(&mut gradient));
            self.penalty(x, Some(&mut gradient));
            let weights = self.network.layers.iter().flat_map(|layer| layer.weights.clone()).collect();
            let split =
                Split { set: Some(Arc::new(set.clone())), weights, ..Split::smooth(0..0, Arc::new(1.0)) };
            scores.extend(split.frank_wolfe_gap(x, &gradient).map(|(_, gap)| gap));
        }
        Ok(scores)
    }

    fn curvature_range(&self) -> Option<[f64; 2]> {
        let n = Some(self.network.dimension())
            .filter(|&n| n <= crate::settings::MOST_LISTED && self.is_one_sum())?;
        let pairs = crate::optim::eigenpairs(self.linear_hessian(&self.start), n);
        Some(extent(pairs.into_iter().map(|(value, _)| value)))
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.penalized_loss(x, &self.training))
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(FitObjective { split: self.split(), problem: self }))
    }
}
