//! The settings of a fit.

use super::MOST_ROWS;
use super::basis::Basis;
use super::categories::MOST_CLASSES;
use super::network::{Activation, Network};
use super::points::DataSet;
use super::problem::{FitProblem, Scaling, param_names};
use super::row_loss::RowLoss;
use super::steps::Steps;
use super::table::{OWN_TYPE, Table};
use crate::optim::{FeasibleSet, Set};
use crate::race::{ItemSampler, Problem};
use crate::random::{Purpose, generator, permuted};
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};
use rand::RngExt;
use std::sync::Arc;

const MOST_LAYERS: usize = 6;
const MOST_UNITS: usize = 256;
const MOST_PARAMS: usize = 100_000;

/// What is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FitModel {
    /// A weighted sum, by least squares.
    Linear,
    /// A weighted sum for the odds of each class, by the log loss.
    Logistic,
    /// Hidden layers before either.
    Network,
}

impl Choice for FitModel {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Linear, "linear", "Least squares"),
        (Self::Logistic, "logistic", "Logistic regression"),
        (Self::Network, "network", "A small network"),
    ];
}

/// The model that suits some data, for when none is chosen.
pub(super) fn usual_model(data: Option<&Value>) -> FitModel {
    let set = DataSet::ALL.iter().find(|set| data == Some(&set.1.into())).map(|set| set.0);
    let targets = data.and_then(|data| data.get("targets")?.as_list()).unwrap_or_default();
    match set {
        Some(DataSet::Blobs) => FitModel::Logistic,
        None if targets.iter().any(|target| matches!(target, Value::Text(_))) => FitModel::Logistic,
        Some(DataSet::Line | DataSet::Sparse) | None => FitModel::Linear,
        _ => FitModel::Network,
    }
}

pub(super) fn read(form: &mut Form, seed: u64) -> Result<Arc<dyn Problem>> {
    let row_loss = RowLoss::read(form)?;
    let usual = match (usual_model(form.given("data")), row_loss.has_classes()) {
        (FitModel::Linear, Some(true)) => FitModel::Logistic,
        (FitModel::Network, _) if form.given("basis").is_some_and(|basis| *basis != "columns".into()) => {
            linear_model(form.given("data"))
        }
        (usual, _) => usual,
    };
    let model = form.field("model", "Model", "What is fitted to the rows.").choice(usual)?;
    // A weighted sum under a loss of classes is a classifier, whichever of its two names it is given.
    let model = if model == FitModel::Linear && row_loss.has_classes() == Some(true) {
        FitModel::Logistic
    } else {
        model
    };
    let table = read_table(form, model, seed)?;
    check_loss(form, &row_loss, table.classes.len())?;
    let (training, held_out) = read_split(form, table.targets.len(), seed)?;
    let standardize = form
        .field(
            "standardize",
            "Scale the features",
            "Gives each feature a mean of 0 and a standard deviation of 1, over the training rows.",
        )
        .flag(true)?;
    let l2 = form
        .field(
            "l2",
            "L2 penalty λ",
            "Adds λ times the sum of the squared weights to the loss. Biases are left out.",
        )
        .slider(0.0, if model == FitModel::Network { 0.01 } else { 1.0 })
        .number(0.0..=1e12, 0.0)?;
    let l1 = form
        .field(
            "l1",
            "L1 penalty",
            "Adds this times the sum of the weights' magnitudes to the loss. Biases are left out.",
        )
        .slider(0.0, if model == FitModel::Network { 0.01 } else { 1.0 })
        .number(0.0..=1e12, 0.0)?;
    let deviations = || {
        Scaling::of_columns(training.iter().map(|&row| table.row(row)), table.names.len())
            .iter()
            .map(|by| by.deviation)
            .collect()
    };
    let basis = Basis::read(form, &table, &training, deviations)?;
    let (inputs, cells) =
        basis.as_ref().map_or((&table.names, &table.features), |basis| (&basis.names, &basis.rows));
    let network = read_network(form, model, &table, inputs.len())?;
    let weight_count = network.layers.iter().map(|layer| layer.weights.len()).sum();
    let set = Set::read(form, weight_count)?;
    let is_bounded =
        set.as_ref().is_some_and(|set| set.furthest_downhill(&vec![1.0; weight_count]).is_some());
    let scale = form
        .field(
            "startScale",
            "Size of the starting weights",
            "A network starts at random weights. This multiplies their usual size.",
        )
        .when(!network.is_linear())
        .slider(0.0, 4.0)
        .number(0.0..=1000.0, 1.0)?;
    let start = if network.is_linear() {
        let names = param_names(&table, inputs, &network, standardize);
        form.field("start", "Start", "Where every racer begins.").numbers(
            &names,
            -1e30..=1e30,
            &vec![0.0; names.len()],
        )?
    } else if form.raw("start", "number[] | null").is_some_and(|start| *start != Value::Null) {
        return Err(Error::refused(format!(
            "{} cannot be given for a network, which starts at random weights",
            form.path("start")
        )));
    } else {
        network.random_start(scale, &mut generator(seed, Purpose::Noise, 0))
    };

    let width = inputs.len();
    let input_scalings = match standardize {
        true => Scaling::of_columns(training.iter().map(|&row| &cells[row * width..][..width]), width),
        false => vec![Scaling::NONE; width],
    };
    let output_scaling = match standardize && !network.is_linear() && table.classes.is_empty() {
        true => Scaling::of(&Vec::from_iter(training.iter().map(|&row| table.targets[row]))),
        false => Scaling::NONE,
    };
    // A constant target is only shifted.
    let is_constant = output_scaling.deviation.is_infinite();
    let output_scaling =
        if is_constant { Scaling { deviation: 1.0, ..output_scaling } } else { output_scaling };
    let (sampler, steps) = (ItemSampler::new(seed, training.len()), Steps::default());
    let problem = FitProblem {
        table,
        training,
        held_out,
        network,
        standardize,
        input_scalings,
        output_scaling,
        l1,
        set,
        row_loss,
        basis,
        smoothness: Default::default(),
        has_gap: false,
        l2,
        start,
        sampler,
        steps,
        magnitudes: Default::default(),
    };
    Ok(Arc::new(FitProblem {
        steps: Steps::of(&problem),
        has_gap: is_bounded && l1 == 0.0 && problem.is_smooth(),
        ..problem
    }))
}

/// The model with no hidden layer that suits a built-in data set.
fn linear_model(data: Option<&Value>) -> FitModel {
    let has_classes = DataSet::ALL.iter().any(|set| data == Some(&set.1.into()) && set.0.has_classes());
    if has_classes { FitModel::Logistic } else { FitModel::Linear }
}

fn check_loss(form: &Form, loss: &RowLoss, classes: usize) -> Result<()> {
    let lack = match (loss, loss.has_classes()) {
        (_, Some(true)) if classes == 0 => "is a loss of classes, and these targets are numbers",
        (_, Some(false)) if classes > 0 => "is a loss of numbers, and these targets are classes",
        (RowLoss::Typed(_), _) if classes > 2 => "is a formula, which can serve two classes and no more",
        _ => return Ok(()),
    };
    Err(Error::refused(format!("{} {lack}", form.path("rowLoss"))))
}

fn read_table(form: &mut Form, model: FitModel, seed: u64) -> Result<Table> {
    let usual = match model {
        FitModel::Linear => DataSet::Line,
        FitModel::Logistic => DataSet::Blobs,
        FitModel::Network => DataSet::Spirals,
    };
    let set = form.field("data", "Data", "The rows to fit.").or_own(OWN_TYPE).choice(usual)?;
    let (path, own) = (form.path("data"), form.given("data").filter(|data| matches!(data, Value::Object(_))));
    let count = form
        .field("rows", "Points", "How many rows the data has.")
        .when(own.is_none())
        .log_slider(10.0, 2000.0)
        .whole(2..=MOST_ROWS, 200)?;
    let noise = form
        .field("noise", "Noise", "How far the points are scattered, as a multiple of the usual.")
        .when(own.is_none())
        .slider(0.0, 4.0)
        .number(0.0..=1000.0, 1.0)?;
    let mut table = own.map_or_else(|| Ok(set.draw(count, noise, seed)), |own| Table::read(&path, own))?;
    let is_text = !table.classes.is_empty();
    let has_two_values = table
        .distinct_targets()
        .is_some_and(|distinct| distinct.len() <= 2 && distinct.iter().all(|value| value.fract() == 0.0));
    let classify = form
        .field(
            "classify",
            "The targets are classes",
            "The network predicts a class by the log loss, and not a number by least squares.",
        )
        .when(model == FitModel::Network && own.is_some() && !is_text)
        .flag(is_text || has_two_values)?;
    let (wants_classes, name) = (
        model == FitModel::Logistic || (model == FitModel::Network && (classify || is_text)),
        table.target_name.clone(),
    );
    if wants_classes && !table.classify() {
        let advice = "Choose another target, or a model that predicts a number";
        return Err(Error::refused(format!(
            "{path} must have from 2 to {MOST_CLASSES} classes in “{name}” for this model. {advice}"
        )));
    }
    if is_text && !wants_classes {
        return Err(Error::refused(format!(
            "{path} has text in “{name}”, and least squares needs numbers. Choose \"logistic\" or \"network\""
        )));
    }
    Ok(table)
}

/// The training rows and the held-out ones.
fn read_split(form: &mut Form, rows: usize, seed: u64) -> Result<(Vec<usize>, Vec<usize>)> {
    let asked = form
        .field(
            "heldOut",
            "Held out",
            "The rows that are scored but never trained on: a share under 1, or else a count.",
        )
        .slider(0.0, 0.9)
        .number(0.0..=(rows as f64 - 1.0).max(0.99), 0.0)?;
    let count = if asked < 1.0 { asked * rows as f64 } else { asked }.round() as usize;
    let key = generator(seed, Purpose::Scene, 1).random();
    Ok((0..rows).partition(|&row| count == 0 || permuted(key, rows, row) >= count.min(rows - 1)))
}

fn read_network(form: &mut Form, model: FitModel, table: &Table, inputs: usize) -> Result<Network> {
    let is_network = model == FitModel::Network;
    let listed =
        form.given("hidden").and_then(Value::as_numbers).map(|widths| widths.len().clamp(1, MOST_LAYERS));
    let field = form
        .field("hidden", "Hidden units", "The width of each hidden layer: one number, or a list.")
        .when(is_network);
    let widths = match listed {
        Some(count) => field.numbers(
            &Vec::from_iter((1..=count).map(|layer| format!("layer {layer}"))),
            1.0..=MOST_UNITS as f64,
            &[],
        )?,
        None => vec![field.or_own("number[]").log_slider(1.0, 64.0).whole(1..=MOST_UNITS, 16)? as f64],
    };
    if widths.iter().any(|width| width.fract() != 0.0) {
        return Err(Error::invalid(form.path("hidden"), Value::from(widths), "whole numbers"));
    }
    let layers = form
        .field("layers", "Hidden layers", "How many hidden layers there are, unless their widths are listed.")
        .when(is_network && listed.is_none())
        .slider(1.0, 4.0)
        .whole(1..=MOST_LAYERS, 2)?;
    let activation = form
        .field("activation", "Activation", "What a hidden unit makes of its weighted sum.")
        .when(is_network)
        .choice(Activation::Tanh)?;
    let hidden = widths.iter().cycle().take(if is_network { listed.unwrap_or(layers) } else { 0 });
    // Two classes need only the odds of the second.
    let outputs = if table.classes.len() > 2 { table.classes.len() } else { 1 };
    let sizes: Vec<_> =
        [inputs].into_iter().chain(hidden.map(|&width| width as usize)).chain([outputs]).collect();
    let network = Network::new(&sizes, activation);
    if network.dimension() > MOST_PARAMS {
        return Err(Error::refused(format!(
            "{} gives {} parameters, and the limit is {MOST_PARAMS}",
            form.path("hidden"),
            network.dimension()
        )));
    }
    Ok(network)
}
