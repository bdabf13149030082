//! The course of training: a first network, a second that also sees the first one's answers, and the couplings.

use super::couplings::Neighbourhoods;
use super::descent::{Descent, FEW_LABELS, Table};
use super::examples::{Examples, Source};
use super::priors::prior_scores;
use crate::imaging::Raster;
use crate::{Error, Result};
use descent_lab_labelling::{Bands, Exposure, Features, Field, Network, Segmenter};
use serde::Serialize;
use std::ops::Deref;

/// The units in the hidden layers of the first network, and of the second.
const HIDDEN: [&[usize]; 2] = [&[32], &[32, 16]];
/// The steps of each, for strokes and for whole masks, which have more to teach.
const STEPS: [[f64; 2]; 2] = [[250.0, 600.0], [400.0, 1500.0]];
/// So many steps are taken between two reports.
const STEPS_PER_REPORT: u64 = 25;
/// The couplings are learned from about this many examples.
const COUPLING_EXAMPLES: usize = 1500;
/// The features of tiles are kept between the two networks up to this many numbers, and are else made again.
const MOST_KEPT: usize = 40 << 20;

/// How far training has come.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TrainingProgress {
    /// The share of the steps that have been taken, from 0 to 1.
    pub done: f64,
    /// The mean cross-entropy over the batches since the last report.
    pub loss: f64,
}

/// Trains a model. Each of `labels` has a label from 0 to 15, or 255 for none, for each pixel of its image.
///
/// Fails if sizes or bands differ, on any other value, or if fewer than two labels are present.
pub fn train_segmenter(images: &[&dyn Raster], labels: &[&dyn Raster], seed: u64) -> Result<Segmenter> {
    let mut training = Training::new(images.to_vec(), labels, seed)?;
    while training.advance()?.is_some() {}
    Ok(training.model())
}

/// [`train_segmenter`] a few steps at a time, for a caller that shows its progress or may stop it.
/// `Image` is a reference to a [`Raster`], or a box with one.
pub struct Training<Image> {
    images: Vec<Image>,
    exposures: Vec<Exposure>,
    bands: Bands,
    examples: Examples,
    /// The features of each source, if there was room for them.
    kept: Vec<Option<Features>>,
    /// The first network, once it is trained.
    context: Option<Network>,
    descent: Descent,
    neighbourhoods: Neighbourhoods,
    seed: u64,
    taken: u64,
}

/// The steps of the first network and of the second.
fn steps(examples: &Examples) -> [u64; 2] {
    let between =
        |[fewest, most]: [f64; 2]| (most + examples.sparsity() * (fewest - most)) / STEPS_PER_REPORT as f64;
    let factor = (examples.labels.len() as f64 / f64::from(FEW_LABELS)).sqrt().max(1.0);
    STEPS.map(|range| (factor * between(range)).round() as u64 * STEPS_PER_REPORT)
}

impl<'a, Image: Deref<Target = dyn Raster + 'a>> Training<Image> {
    /// Chooses the examples and finds their features. It fails as [`train_segmenter`] does.
    pub fn new(images: Vec<Image>, labels: &[&dyn Raster], seed: u64) -> Result<Self> {
        let rasters: Vec<&dyn Raster> = images.iter().map(|image| &**image as _).collect();
        let mut examples = Examples::choose(&rasters, labels, seed)?;
        let bands = Bands::of(&rasters);
        let exposures = rasters.iter().map(|&image| bands.exposure(image)).collect::<Result<Vec<_>>>()?;
        let mut table = Table { kinds: Vec::new(), rows: vec![Vec::new(); examples.labels.len() + 1] };
        let (mut kept, mut footprint) = (Vec::new(), 0_usize);
        for source in &mut examples.sources {
            let (features, has_data) = describe(source, &bands, rasters[source.image], &exposures);
            source.examples.retain(|example| has_data[example.place[1] * features.width + example.place[0]]);
            for example in &source.examples {
                table.rows[example.output].extend(features.at(example.place[0], example.place[1], 0));
            }
            (table.kinds, footprint) = (features.kinds(), footprint.saturating_add(features.footprint()));
            kept.push((footprint <= MOST_KEPT).then_some(features));
        }
        if let Some(output) = table.rows[..examples.labels.len()].iter().position(Vec::is_empty) {
            let label = examples.labels[output];
            return Err(Error::refused(format!(
                "label {label} lies only on pixels that are transparent or have no data"
            )));
        }
        let descent = Descent::new(table, &examples, HIDDEN[0], steps(&examples)[0], seed)?;
        let neighbourhoods = Neighbourhoods::default();
        Ok(Self {
            images,
            exposures,
            bands,
            examples,
            kept,
            context: None,
            descent,
            neighbourhoods,
            seed,
            taken: 0,
        })
    }

    /// Takes some steps, or gives `None` if none are left.
    pub fn advance(&mut self) -> Result<Option<TrainingProgress>> {
        if self.descent.is_done() {
            if self.context.is_some() {
                return Ok(None);
            }
            self.start_second_network()?;
        }
        let loss = (0..STEPS_PER_REPORT).map(|_| self.descent.step()).sum::<f64>() / STEPS_PER_REPORT as f64;
        self.taken += STEPS_PER_REPORT;
        Ok(Some(TrainingProgress {
            done: self.taken as f64 / steps(&self.examples).iter().sum::<u64>() as f64,
            loss,
        }))
    }

    /// Whether the first network has just been trained. The model is then a good draft, at a third of the cost.
    pub fn has_draft(&self) -> bool {
        self.descent.is_done() && self.context.is_none()
    }

    fn start_second_network(&mut self) -> Result<()> {
        let (context, earlier) = (self.descent.network(), self.descent.table());
        let mut table = Table { kinds: Vec::new(), rows: vec![Vec::new(); earlier.rows.len()] };
        let known = earlier.kinds.len();
        let mut earlier_rows = Vec::from_iter(earlier.rows.iter().map(|rows| rows.chunks_exact(known)));
        let count: usize = self.examples.sources.iter().map(|source| source.examples.len()).sum();
        for (source, kept) in self.examples.sources.iter().zip(std::mem::take(&mut self.kept)) {
            let again = || describe(source, &self.bands, &*self.images[source.image], &self.exposures).0;
            let mut features = kept.unwrap_or_else(again);
            context.add_context_to(&mut features);
            for example in &source.examples {
                let rows = &mut table.rows[example.output];
                rows.extend_from_slice(earlier_rows[example.output].next().unwrap_or_default());
                rows.extend(features.at(example.place[0], example.place[1], known));
            }
            let some = source
                .examples
                .iter()
                .filter(|example| example.output < self.examples.labels.len())
                .step_by(count.div_ceil(COUPLING_EXAMPLES));
            some.for_each(|&example| self.neighbourhoods.add(&features, example));
            table.kinds = features.kinds();
        }
        self.descent = Descent::new(table, &self.examples, HIDDEN[1], steps(&self.examples)[1], self.seed)?;
        self.context = Some(context);
        Ok(())
    }

    /// The model as it stands. It has couplings once the second network has begun.
    pub fn model(&self) -> Segmenter {
        let mut network = self.descent.network();
        let field = if self.context.is_some() { self.neighbourhoods.fit(&network) } else { Field::UNCOUPLED };
        let priors = prior_scores(&network, &self.descent, &self.examples);
        network.add_to_outputs(priors.iter().map(|&term| term as f32 / field.own_weight));
        let (labels, bands, context) =
            (self.examples.labels.clone(), self.bands.clone(), self.context.clone());
        Segmenter { labels, names: Vec::new(), bands, context, network, field }
    }
}

/// The features of a source's window, and whether each of its pixels has data.
fn describe(
    source: &Source,
    bands: &Bands,
    image: &dyn Raster,
    exposures: &[Exposure],
) -> (Features, Vec<bool>) {
    let (channels, has_data) = bands.read(image, &exposures[source.image], &source.tile.window);
    (Features::new(channels, source.tile.window[0].len()), has_data)
}
