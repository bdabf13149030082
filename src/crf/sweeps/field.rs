//! One noisy image, and the field that two weights make of it.

use crate::crf::grid::{GridScores, count_wrong, data};
use crate::crf::patterns::{Pattern, noisy_copy};
use crate::crf::potentials::clamp;
use crate::crf::{Graph, LabelledImage, Potentials, Table, UNLABELLED};
use crate::graphs::Field;
use crate::lab::Edit;
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::{Arc, OnceLock};

/// The longest side. Every sweep is scored and drawn, so the image must be small.
const LONGEST_SIDE: usize = 128;

/// S(y) = −evidence · Σ (xᵢ − yᵢ)² + coupling · (the count of neighbours that agree).
pub struct NoisyGrid {
    pub image: LabelledImage,
    /// The label that each pixel must take, or [`UNLABELLED`].
    pub fixed: Vec<u8>,
    pub coupling: f64,
    graph: Graph,
    scores: Table,
    general: OnceLock<Arc<Field>>,
}

impl NoisyGrid {
    /// Reads the settings. The image is `side` pixels wide and high by default.
    pub fn read(form: &mut Form, seed: u64, side: usize, pattern: Pattern) -> Result<Self> {
        let pattern = form
            .field("data", "Picture", "The true labels, of which the image is a noisy copy.")
            .choice(pattern)?;
        let mut read_side = |key, label, help| {
            form.field(key, label, help).slider(1.0, 2.0 * side as f64).whole(1..=LONGEST_SIDE, side)
        };
        let width = read_side("width", "Width", "The width of the image, in pixels.")?;
        let height = read_side("height", "Height", "The height of the image, in pixels.")?;
        let k = data::read_label_count(form, pattern.usual_label_count())?;
        let noise = form
            .field("noise", "Noise σ", "The standard deviation of the noise. Labels are 1 apart.")
            .slider(0.0, 1.5)
            .number(0.0..=10.0, 0.6)?;
        let evidence = form
            .field("evidence", "Evidence w", "How much a pixel trusts its own value.")
            .slider(0.0, 4.0)
            .number(0.0..=100.0, 1.0)?;
        let coupling = form
            .field("coupling", "Coupling J", "What two neighbours gain by having the same label.")
            .slider(0.0, 3.0)
            .number(-10.0..=10.0, 1.0)?;
        let fixed = read_fixed(form, width * height, k)?;
        let image = noisy_copy(width, &pattern.draw(width, height, k), noise, seed, 0);
        let own = |&x: &f64| (0..k).map(move |label| -evidence * (x - label as f64).powi(2));
        let mut node: Vec<_> = image.observed().iter().flat_map(own).collect();
        clamp(&mut node, &fixed);
        let graph = Graph::grid(width, height);
        let scores = Table { label_count: k, node, edge: potts(&graph, k, coupling) };
        Ok(Self { image, fixed, coupling, graph, scores, general: OnceLock::new() })
    }

    /// Frees the fixed pixels when the image changes its size or its labels.
    pub fn follow_edit(set: &Value) -> Vec<Edit> {
        let mut edits = Edit::reset(set, &["data", "width", "height", "labelCount"], &["fixed"]);
        edits.extend(Edit::reset(set, &["data"], &["labelCount"]));
        edits
    }

    pub fn label_count(&self) -> usize {
        self.scores.label_count
    }

    pub fn potentials(&self) -> Potentials<'_> {
        Potentials { graph: &self.graph, scores: self.scores.clone() }
    }

    /// The same field as the methods for any graph take it. A fixed pixel is evidence there.
    pub fn general(&self) -> &Arc<Field> {
        self.general.get_or_init(|| {
            let (k, count) = (self.label_count(), self.image.pixel_count());
            let (nodes, edges): (Vec<_>, Vec<_>) = ((0..count).collect(), self.graph.edges().collect());
            let own = nodes.chunks(1).zip(self.scores.node.chunks(k));
            let factors = own.chain(edges.iter().map(|edge| &edge[..]).zip(self.scores.edge.chunks(k * k)));
            let evidence: Vec<_> =
                self.fixed.iter().map(|&label| (label != UNLABELLED).then_some(label.into())).collect();
            Arc::new(Field::new(
                &vec![k; count],
                factors.map(|(nodes, scores)| (nodes, scores.to_vec())),
                &evidence,
            ))
        })
    }

    /// Each pixel's own best label, as a joint state of that field.
    pub fn general_start(&self) -> Vec<usize> {
        let state = |(label, &fixed): (u8, &u8)| if fixed == UNLABELLED { label.into() } else { 0 };
        self.potentials().best_alone().into_iter().zip(&self.fixed).map(state).collect()
    }

    /// A joint state of that field as labels.
    pub fn labels_of(&self, states: &[usize]) -> Vec<u8> {
        self.general().full_states(states).into_iter().map(|state| state as u8).collect()
    }

    /// The same field in its compact form.
    pub fn grid_scores(&self) -> GridScores {
        let width = self.image.width();
        let mut couplings = vec![[0.0; 2]; self.image.pixel_count()];
        self.graph.edges().for_each(|[i, j]| couplings[i][usize::from(j == i + width)] = self.coupling);
        GridScores { width, label_count: self.label_count(), node: self.scores.node.clone(), couplings }
    }

    /// The share of the pixels that some labels get wrong.
    pub fn pixel_error(&self, labels: impl IntoIterator<Item = u8>) -> f64 {
        count_wrong(labels, self.image.labels()) as f64 / self.image.pixel_count() as f64
    }

    /// The most bytes that a method's messages take.
    pub fn footprint(&self) -> u64 {
        (2 * size_of::<f64>() * (self.scores.node.len() + self.scores.edge.len())) as u64
    }
}

/// The edge scores that reward equal labels.
fn potts(graph: &Graph, k: usize, coupling: f64) -> Vec<f64> {
    let table: Vec<_> = (0..k * k).map(|at| if at / k == at % k { coupling } else { 0.0 }).collect();
    table.repeat(graph.edge_count())
}

/// Reads the label that each pixel must take, or 255 to leave it free.
fn read_fixed(form: &mut Form, pixels: usize, label_count: usize) -> Result<Vec<u8>> {
    let Some(given) = form.raw("fixed", "ArrayLike<number> | null").filter(|given| **given != Value::Null)
    else {
        return Ok(vec![UNLABELLED; pixels]);
    };
    let (fixed, free) = (data::numbers(&form.path("fixed"), Some(given))?, f64::from(UNLABELLED));
    if fixed.len() != pixels {
        return Err(Error::invalid(
            form.path("fixed"),
            given,
            format!("a list of {pixels} labels, one for each pixel"),
        ));
    }
    match fixed.iter().position(|&label| {
        label != free && (label.fract() != 0.0 || !(0.0..label_count as f64).contains(&label))
    }) {
        Some(at) => Err(Error::invalid(
            format!("{}[{at}]", form.path("fixed")),
            Value::from(fixed[at]),
            format!("a label from 0 to {}, or 255 for none", label_count - 1),
        )),
        None => Ok(fixed.iter().map(|&label| label as u8).collect()),
    }
}
