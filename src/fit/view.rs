//! What the page draws of a fit.

use super::problem::{Scaling, extent};
use super::settings::{read, usual_model};
use super::table::Column;
use super::{DataSet, FitModel, FitProblem};
use crate::lab::{Edit, Float64Array, Lab, Uint8Array};
use crate::optim::minimize;
use crate::race::ProblemKind;
use crate::settings::{Choice, Form, Value};
use crate::surface::{ContourMap, HeightGrid};
use crate::table::Cell;
use crate::{Race, Result};
use serde::Serialize;

/// The most rows that are drawn, and that a map of the loss is made from.
const MOST_POINTS: usize = 1000;
/// A row whose margin is under this is drawn as a support vector. A racer only nears the exact value of 1.
const ON_MARGIN: f64 = 1.01;
const CURVE_POINTS: usize = 121;
/// The count of points along each side of a map.
pub(super) const MAP_SIDE: usize = 49;

/// How a fit is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum FitLayout {
    /// The target against the one feature, with each racer's curve.
    Curve,
    /// The classes over two features.
    Regions,
    /// One racer's predictions against the targets.
    Predictions,
}

/// The facts of the data.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FitScene {
    /// How it is drawn.
    pub layout: FitLayout,
    /// The name of each feature.
    pub features: Vec<String>,
    /// The columns that the features come from.
    pub inputs: Vec<FitInput>,
    /// The name of the target.
    pub target: String,
    /// The name of each class, if the targets are classes.
    pub classes: Vec<String>,
    /// The name of what each weight of a linear model multiplies. A network has none.
    pub terms: Vec<String>,
    /// Whether it classifies by a margin, and not by probabilities.
    pub has_margin: bool,
    /// Whether its weights are penalized by their magnitudes or held in a set, and so worth a picture.
    pub is_sparse: bool,
    /// The count of training rows.
    pub training: usize,
    /// The count of held-out rows.
    pub held_out: usize,
    /// The count of rows that were left out for a missing cell.
    pub left_out: usize,
    /// The loss over the parameters, if there are two.
    pub surface: Option<LossSurface>,
}

/// A column that a new row needs a cell for.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FitInput {
    /// Its name.
    pub name: String,
    /// Its categories, if it holds text.
    pub categories: Vec<String>,
    /// Its cell in the first row.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number | string"))]
    pub example: Value,
}

/// The loss over two parameters.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LossSurface {
    /// The range of each.
    pub ranges: [[f64; 2]; 2],
    /// What each stands for, in the table's own units.
    pub labels: [String; 2],
    /// What each is multiplied by to be in those units.
    pub units: [f64; 2],
    /// The contours.
    pub contours: ContourMap,
}

/// One axis of the plot.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FitAxis {
    /// What it shows.
    pub label: String,
    /// Its ends.
    pub range: [f64; 2],
}

/// Rows, as points of the plot.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FitPoints {
    /// Their places across.
    pub x: Float64Array,
    /// Their places up.
    pub y: Float64Array,
    /// The class of each, or 0.
    pub classes: Uint8Array,
}

/// The rows, and what the racers make of them.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FitView {
    /// The axis across, and the one up.
    pub axes: [FitAxis; 2],
    /// The training rows. Of many, only evenly spaced ones are given.
    pub training: FitPoints,
    /// The held-out rows, likewise.
    pub held_out: FitPoints,
    /// The rows of the chosen racer's next step, unless it takes them all.
    pub batch: FitPoints,
    /// Each racer's predictions at evenly spaced places across, in the layout of a curve.
    pub curves: Vec<Float64Array>,
    /// For each class, where the chosen racer predicts it, in the layout of regions.
    pub regions: Vec<ContourMap>,
    /// The rows whose class the chosen racer misses, if the regions cannot show every feature.
    pub missed: FitPoints,
    /// The training rows on or inside the margin, which are the support vectors.
    pub support: FitPoints,
    /// For each racer, how many significant digits its weights need to be of use.
    pub digits: Vec<u32>,
}

pub(super) fn thinned(rows: &[usize]) -> Vec<usize> {
    rows.iter().copied().step_by(rows.len().div_ceil(MOST_POINTS).max(1)).collect()
}

/// A range that holds some values, with a margin of this share of their spread.
fn range_of(values: impl Iterator<Item = f64>, margin: f64) -> [f64; 2] {
    let [low, high] = extent(values);
    let margin = if high > low { margin * (high - low) } else { high.abs().max(1.0) };
    [low - margin, high + margin]
}

impl FitProblem {
    fn layout(&self) -> FitLayout {
        match (self.table.names.len(), self.table.classes.len()) {
            (1, ..=2) => FitLayout::Curve,
            (_, 0) => FitLayout::Predictions,
            _ => FitLayout::Regions,
        }
    }

    /// A map that holds the origin, the start and the best parameters.
    fn loss_surface(&self) -> LossSurface {
        let (rows, mut best) = (thinned(&self.training), [0.0; 2]);
        // If a threshold separates the classes, the best weights are infinite. So the search is kept short.
        minimize(&mut best, 1e-3, if self.table.classes.is_empty() { 50 } else { 10 }, |x, gradient| {
            gradient.fill(0.0);
            Some(self.loss_and_error(x, &rows, Some(gradient))[0] + self.penalty(x, Some(gradient)))
        });
        let half = 0.9 * best[0].hypot(best[1]).max(self.steps.weight_size);
        let ranges = [0, 1].map(|axis| {
            range_of([0.7 * best[axis] - half, 0.7 * best[axis] + half, self.start[axis]].into_iter(), 0.0)
        });
        let loss = |weight, bias| {
            self.loss_and_error(&[weight, bias], &rows, None)[0] + self.penalty(&[weight, bias], None)
        };
        // The bias of a scaled feature is the output at that feature's mean.
        let (Scaling { mean, deviation }, name) = (self.input_scalings[0], &self.table.names[0]);
        let output = self
            .table
            .classes
            .get(1)
            .map_or(self.table.target_name.clone(), |class| format!("log odds of {class}"));
        let bias = if mean == 0.0 { "bias".into() } else { format!("{output} at the mean {name}") };
        let labels = [format!("weight on {name}"), bias];
        let units = [if deviation.is_finite() { deviation.recip() } else { 1.0 }, 1.0];
        LossSurface {
            ranges,
            labels,
            units,
            contours: HeightGrid::sample(ranges, [MAP_SIDE; 2], loss).contours(),
        }
    }

    fn curve(&self, params: &[f64], [low, high]: [f64; 2]) -> Float64Array {
        let mut pass = self.network.new_pass();
        let predicted = (0..CURVE_POINTS).map(|at| {
            let output = self.predict(
                params,
                &[low + (high - low) * at as f64 / (CURVE_POINTS - 1) as f64],
                &mut pass,
            )[0];
            if self.table.classes.is_empty() {
                output
            } else if self.has_margin() {
                (1.0 + output) / 2.0
            } else {
                1.0 / (1.0 + (-output).exp())
            }
        });
        Float64Array(predicted.collect())
    }
}

impl Lab for FitProblem {
    const KIND: ProblemKind = ProblemKind { key: "fit", label: "Fit", read };
    type Scene = FitScene;
    type View = FitView;

    fn scene(&self, _options: &mut Form) -> Result<FitScene> {
        let input = |(Column { name, categories }, example): (&Column, Cell)| FitInput {
            name: name.clone(),
            categories: categories.names.clone(),
            example: example.into(),
        };
        Ok(FitScene {
            layout: self.layout(),
            features: self.table.names.clone(),
            inputs: self.table.columns.iter().zip(self.table.decode(0)).map(input).collect(),
            target: self.table.target_name.clone(),
            classes: self.table.classes.clone(),
            terms: self.input_names().iter().filter(|_| self.network.is_linear()).cloned().collect(),
            has_margin: self.has_margin(),
            is_sparse: self.l1 > 0.0 || self.set.is_some(),
            training: self.training.len(),
            held_out: self.held_out.len(),
            left_out: self.table.left_out,
            surface: (self.network.dimension() == 2 && self.basis.is_none()).then(|| self.loss_surface()),
        })
    }

    /// The options are `racer`, and `across` and `up`, which are the indices of the features that regions span.
    fn view(&self, race: &Race, options: &mut Form) -> Result<FitView> {
        let (runs, table, layout) = (race.runs(), &self.table, self.layout());
        let racer = options.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        let mut feature = |key, usual| {
            Ok(options.field(key, "", "").whole(0..=usize::MAX, usual)?.min(table.names.len() - 1))
        };
        let ([across, up], params) = ([feature("across", 0)?, feature("up", 1)?], &runs[racer].params);
        let is_by_class = layout == FitLayout::Regions && table.names.len() == 1;
        let place = |row: usize| match layout {
            FitLayout::Predictions => [table.targets[row]; 2],
            FitLayout::Regions if !is_by_class => [table.row(row)[across], table.row(row)[up]],
            _ => [table.row(row)[0], table.targets[row]],
        };
        let labels = match layout {
            FitLayout::Predictions => [table.target_name.clone(), format!("predicted {}", table.target_name)],
            FitLayout::Regions if !is_by_class => [across, up].map(|column| table.names[column].clone()),
            _ => [table.names[0].clone(), table.target_name.clone()],
        };
        let all_rows = 0..table.targets.len();
        let ranges = table.window.unwrap_or_else(|| {
            [0, 1].map(|axis| range_of(all_rows.clone().map(|row| place(row)[axis]), 0.08))
        });
        let mut pass = self.network.new_pass();
        let mut missed = [thinned(&self.training), thinned(&self.held_out)].concat();
        let hides_features = layout == FitLayout::Regions && table.names.len() > 2;
        missed.retain(|&row| hides_features && self.row_loss(params, row, &mut pass).1);
        let mut support = if self.has_margin() && self.table.classes.len() == 2 {
            thinned(&self.training)
        } else {
            Vec::new()
        };
        support.retain(|&row| {
            self.signed_target(row) * self.predict(params, table.row(row), &mut pass)[0] <= ON_MARGIN
        });
        let mut points = |rows: &[usize]| {
            let mut points = FitPoints::default();
            for row in thinned(rows) {
                let [x, y] = place(row);
                points.x.0.push(x);
                points.y.0.push(if layout == FitLayout::Predictions {
                    self.predict(params, table.row(row), &mut pass)[0]
                } else {
                    y
                });
                points.classes.0.push(if table.classes.is_empty() { 0 } else { table.targets[row] as u8 });
            }
            points
        };
        let items =
            race.next_batch(racer)?.filter(|next| self.sampler.cost(next.batch) < self.training.len() as u64);
        let batch = items.map_or(Vec::new(), |next| self.sampler.items(next.batch));
        let [x, y] = labels;
        let with_curves = runs.iter().filter(|_| layout == FitLayout::Curve);
        Ok(FitView {
            axes: [FitAxis { label: x, range: ranges[0] }, FitAxis { label: y, range: ranges[1] }],
            training: points(&self.training),
            held_out: points(&self.held_out),
            batch: points(&batch.into_iter().map(|item| self.training[item]).collect::<Vec<_>>()),
            curves: with_curves.map(|run| self.curve(&run.params, ranges[0])).collect(),
            regions: if layout == FitLayout::Regions {
                self.regions(params, [across, up], ranges)
            } else {
                Vec::new()
            },
            missed: points(&missed),
            support: points(&support),
            digits: runs.iter().flat_map(|run| &run.weights).map(|weights| self.digits(weights)).collect(),
        })
    }

    fn follow_edit(problem: &Value, set: &Value) -> Vec<Edit> {
        let mut edits = Edit::reset(set, &["model", "data"], &["start", "classify"]);
        edits.extend(Edit::reset(set, &["basis", "degree", "centres"], &["start"]));
        edits.retain(|edit| edit.key != "classify" || set.get("classify").is_none());
        let now = |key| set.get(key).or(problem.get(key));
        let data_set = DataSet::ALL.iter().find(|option| now("data") == Some(&option.1.into()));
        let is_model = |model: FitModel| now("model") == Some(&model.into());
        // A built-in data set and a model that cannot go together: the one that was just chosen stays.
        if data_set.is_some_and(|(data, ..)| {
            is_model(if data.has_classes() { FitModel::Linear } else { FitModel::Logistic })
        }) {
            edits.push(match set.get("data") {
                Some(data) => Edit { key: "model", value: Some(usual_model(Some(data)).into()) },
                None => Edit { key: "data", value: None },
            });
        }
        edits
    }
}
