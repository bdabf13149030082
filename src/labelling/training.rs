//! The course of training: a network, from masks a second that also sees the first one's answers, and the couplings.

use super::couplings::Neighbourhoods;
use super::descent::{Descent, FEW_LABELS, by_sparsity};
use super::examples::{Example, Examples, Source};
use super::priors::prior_scores;
use super::table::Table;
use crate::imaging::Raster;
use crate::random::{Purpose, generator};
use crate::{Error, Result};
use descent_lab_labelling::{Bands, Exposure, FeatureCache, Features, Field, Network, Segmenter};
use serde::Serialize;
use std::ops::Deref;
use std::sync::Arc;

/// The units in the hidden layers of the first network, and of the second.
const HIDDEN: [&[usize]; 2] = [&[32], &[32, 16]];
/// The steps of each, for whole masks, which have more to teach, and for strokes.
const STEPS: [[f64; 2]; 2] = [[750.0, 375.0], [2200.0, 400.0]];
/// A second network is trained if no more than this share of the pixels lack a label. Strokes show too few boundaries
/// for it to learn from.
const MOST_SPARSITY: f64 = 0.9;
/// The field's usual difference in colour, in units of the mean between pixels that are two apart.
const USUAL_DIFFERENCE: f32 = 2.0;
/// It is at least this, which keeps a flat image from dividing by zero.
const LEAST_DIFFERENCE: f32 = 1e-4;
/// So many steps are taken between two reports.
const STEPS_PER_REPORT: u64 = 25;
/// The couplings are learned from about this many examples, of which each label has as many.
const COUPLING_EXAMPLES: usize = 1500;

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
    images: Images<Image>,
    examples: Examples,
    /// The first network, once it is trained.
    context: Option<Network>,
    descent: Descent,
    usual_difference: f32,
    field: Option<Field>,
    seed: u64,
    taken: u64,
}

/// The images, with all that turns them into features.
struct Images<Image> {
    rasters: Vec<Image>,
    exposures: Vec<Exposure>,
    bands: Bands,
    cache: Arc<FeatureCache>,
}

impl<'a, Image: Deref<Target = dyn Raster + 'a>> Images<Image> {
    /// The features of a source's window with any context, and whether each of its pixels has data.
    fn describe(
        &self,
        Source { image, tile, .. }: &Source,
        context: Option<&Network>,
    ) -> (Features, Vec<bool>) {
        let (channels, has_data) =
            self.bands.read(&*self.rasters[*image], &self.exposures[*image], &tile.window);
        let mut features = self.cache.features(channels, tile.window[0].len());
        context.iter().for_each(|context| context.add_context_to(&mut features));
        (features, has_data)
    }
}

/// The steps of the first network and of the second, which may have none.
fn steps(examples: &Examples) -> [u64; 2] {
    let between = |steps| by_sparsity(steps, examples.sparsity()) / STEPS_PER_REPORT as f64;
    let factor = (examples.labels.len() as f64 / f64::from(FEW_LABELS)).sqrt().max(1.0);
    let [first, second] = STEPS.map(|range| (factor * between(range)).round() as u64 * STEPS_PER_REPORT);
    [first, if examples.sparsity() > MOST_SPARSITY { 0 } else { second }]
}

impl<'a, Image: Deref<Target = dyn Raster + 'a>> Training<Image> {
    /// Chooses the examples and finds their features. It fails as [`train_segmenter`] does.
    pub fn new(images: Vec<Image>, labels: &[&dyn Raster], seed: u64) -> Result<Self> {
        Self::with_cache(images, labels, seed, Arc::default())
    }

    /// The same, for a caller that trains on these images again and again.
    pub fn with_cache(
        images: Vec<Image>,
        labels: &[&dyn Raster],
        seed: u64,
        cache: Arc<FeatureCache>,
    ) -> Result<Self> {
        cache.begin_round();
        let rasters: Vec<&dyn Raster> = images.iter().map(|image| &**image as _).collect();
        let mut examples = Examples::choose(&rasters, labels, seed)?;
        let bands = Bands::of(&rasters, examples.labels.len(), examples.labelled());
        let exposures = rasters.iter().map(|&image| bands.exposure(image)).collect::<Result<Vec<_>>>()?;
        let mut table = Table { kinds: Vec::new(), rows: vec![Vec::new(); examples.labels.len() + 1] };
        let (images, mut differences) = (Images { rasters: images, exposures, bands, cache }, Vec::new());
        for source in &mut examples.sources {
            let (features, has_data) = images.describe(source, None);
            source.examples.retain(|example| has_data[example.place[1] * features.width + example.place[0]]);
            for &Example { place: [x, y], output } in &source.examples {
                table.rows[output].extend(features.at(x, y, 0));
                differences.push(features.difference(x, y));
            }
            table.kinds = features.kinds();
        }
        if let Some(output) = table.rows[..examples.labels.len()].iter().position(Vec::is_empty) {
            let label = examples.labels[output];
            return Err(Error::refused(format!(
                "label {label} lies only on pixels that are transparent or have no data"
            )));
        }
        let descent = Descent::new(table, &examples, HIDDEN[0], steps(&examples)[0], seed)?;
        let mean_difference = differences.iter().sum::<f32>() / differences.len() as f32;
        Ok(Self {
            images,
            examples,
            context: None,
            descent,
            usual_difference: (USUAL_DIFFERENCE * mean_difference).max(LEAST_DIFFERENCE),
            field: None,
            seed,
            taken: 0,
        })
    }

    /// Takes some steps, or gives `None` if none are left.
    pub fn advance(&mut self) -> Result<Option<TrainingProgress>> {
        if self.descent.is_done() {
            if self.context.is_some() || steps(&self.examples)[1] == 0 {
                self.field = self.field.take().or_else(|| Some(self.fit_field()));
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

    /// Whether the first network has just been trained. The model is then a good draft, with no couplings.
    pub fn has_draft(&self) -> bool {
        self.descent.is_done() && self.context.is_none() && self.field.is_none()
    }

    fn start_second_network(&mut self) -> Result<()> {
        let (context, earlier) = (self.descent.network(), self.descent.table());
        let mut table = Table { kinds: Vec::new(), rows: vec![Vec::new(); earlier.rows.len()] };
        let known = earlier.kinds.len();
        let mut earlier_rows = Vec::from_iter(earlier.rows.iter().map(|rows| rows.chunks_exact(known)));
        for source in &self.examples.sources {
            let features = self.images.describe(source, Some(&context)).0;
            for example in &source.examples {
                let rows = &mut table.rows[example.output];
                rows.extend_from_slice(earlier_rows[example.output].next().unwrap_or_default());
                rows.extend(features.at(example.place[0], example.place[1], known));
            }
            table.kinds = features.kinds();
        }
        self.descent = Descent::new(table, &self.examples, HIDDEN[1], steps(&self.examples)[1], self.seed)?;
        self.context = Some(context);
        Ok(())
    }

    /// The network so far, with what it adds to each label's score for being common or rare.
    fn network(&self) -> (Network, Vec<f64>) {
        let mut network = self.descent.network();
        let priors = prior_scores(&network, &self.descent, &self.examples);
        network.add_to_outputs(priors.iter().map(|&term| term as f32));
        (network, priors)
    }

    fn fit_field(&self) -> Field {
        let ((network, priors), labels) = (self.network(), self.examples.labels.len());
        let mut neighbourhoods =
            Neighbourhoods::new(self.usual_difference, generator(self.seed, Purpose::Noise, 0));
        let Table { kinds, rows } = self.descent.table();
        let stride = |output: usize| (rows[output].len() / kinds.len() * labels).div_ceil(COUPLING_EXAMPLES);
        let mut seen = vec![0; labels];
        let mut is_taken = |&Example { output, .. }: &Example| {
            seen.get_mut(output).is_some_and(|seen| std::mem::replace(seen, *seen + 1) % stride(output) == 0)
        };
        for source in &self.examples.sources {
            let features = self.images.describe(source, self.context.as_ref()).0;
            let taken = Vec::from_iter(source.examples.iter().copied().filter(&mut is_taken));
            neighbourhoods.add(&network, &features, &taken);
        }
        let shares = self.descent.shares().iter().zip(&priors).map(|(share, prior)| share * prior.exp());
        let total: f64 = shares.clone().sum();
        neighbourhoods.fit(&Vec::from_iter(shares.map(|share| share / total)))
    }

    /// The model as it stands. It has couplings once [`Self::advance`] has given `None`.
    pub fn model(&self) -> Segmenter {
        Segmenter {
            labels: self.examples.labels.clone(),
            names: Vec::new(),
            bands: self.images.bands.clone(),
            context: self.context.clone(),
            network: self.network().0,
            field: self.field.clone(),
        }
    }
}
