//! A trained model, and the labelling of an image with it.

use crate::{
    Bands, Error, FeatureCache, Features, Field, Messages, Network, Result, Tile, UNLABELLED, probabilities,
    tiles,
};
use descent_lab_imaging::Raster;
use serde::{Deserialize, Serialize};

/// The most marginals of one [`Prediction`]: a gigabyte.
const MOST_MARGINALS: usize = 1 << 28;

/// A conditional random field that labels images like those that it was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segmenter {
    /// The labels that it was shown, in rising order. Its networks have an output for each.
    pub labels: Vec<u8>,
    /// The name of each label from 0 on. A label may have none.
    pub names: Vec<String>,
    /// How an image's bands become channels.
    pub bands: Bands,
    /// A first network, whose probabilities around a pixel are further features for the second.
    pub context: Option<Network>,
    /// Gives each pixel a score for each label.
    pub network: Network,
    /// The couplings between pixels. Without them, each pixel goes by its own scores.
    pub field: Option<Field>,
}

/// The labels of some pixels that lie side by side.
pub struct Run<'a> {
    /// The place of the first, as `row * width + column`.
    pub start: usize,
    /// The likeliest label of each, or [`UNLABELLED`] where the image has no data.
    pub labels: &'a [u8],
    /// Indexed by `pixel * label_count + label`. They are 0 where the image has no data.
    pub marginals: &'a [f32],
}

/// The labels of a whole image.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The likeliest label of each pixel, row by row, or [`UNLABELLED`] where the image has no data.
    pub labels: Vec<u8>,
    /// Indexed by `pixel * label_count + label`. It is empty if it was not asked for.
    pub marginals: Vec<f32>,
}

impl Segmenter {
    /// One more than the highest label. A label that the model was not shown gets no pixel.
    pub fn label_count(&self) -> usize {
        self.labels.last().map_or(0, |&last| usize::from(last) + 1)
    }

    /// The name of a label, or else "Label" and its number.
    pub fn name_of(&self, label: u8) -> String {
        let given = self.names.get(usize::from(label)).filter(|name| !name.trim().is_empty());
        given.cloned().unwrap_or_else(|| format!("Label {label}"))
    }

    /// How many marginals an image has. Fails if they would take over a gigabyte.
    pub fn marginal_count(&self, image: &dyn Raster) -> Result<usize> {
        let count = (image.layout().width * image.layout().height).saturating_mul(self.label_count());
        if count > MOST_MARGINALS {
            let allowed =
                format!("at most {MOST_MARGINALS}. Ask for the labels alone, without the marginals");
            return Err(Error::invalid("pixels × labels", count, allowed));
        }
        Ok(count)
    }

    /// Labels an image. Fails if it has other bands than the model, or too many marginals.
    pub fn predict(&self, image: &dyn Raster, with_marginals: bool) -> Result<Prediction> {
        let mut marginals = vec![0.0; if with_marginals { self.marginal_count(image)? } else { 0 }];
        let mut labels = vec![0; image.layout().width * image.layout().height];
        self.predict_runs(image, &mut |run| {
            labels[run.start..][..run.labels.len()].copy_from_slice(run.labels);
            if with_marginals {
                marginals[run.start * self.label_count()..][..run.marginals.len()]
                    .copy_from_slice(run.marginals);
            }
        })?;
        Ok(Prediction { labels, marginals })
    }

    /// Hands each pixel's label to `take` once, in memory that does not grow with the image.
    /// Fails if the image has other bands than the model.
    pub fn predict_runs(&self, image: &dyn Raster, take: &mut dyn FnMut(Run)) -> Result<()> {
        self.predict_tiles(image, &self.tiles(image), None, take)
    }

    /// The tiles in which it labels an image.
    pub fn tiles(&self, image: &dyn Raster) -> Vec<Tile> {
        tiles(image.layout().width, image.layout().height, self.context.is_some())
    }

    /// [`Self::predict_runs`] for the cores of some tiles. A cache saves time if they are labelled again.
    pub fn predict_tiles(
        &self,
        image: &dyn Raster,
        tiles: &[Tile],
        cache: Option<&FeatureCache>,
        take: &mut dyn FnMut(Run),
    ) -> Result<()> {
        let exposure = self.bands.exposure(image)?;
        for tile in tiles {
            let (channels, has_data) = self.bands.read(image, &exposure, &tile.window);
            let mut features = match cache {
                Some(cache) => cache.features(channels, tile.window[0].len()),
                None => Features::new(channels, tile.window[0].len()),
            };
            self.context.iter().for_each(|context| context.add_context_to(&mut features));
            self.label_tile(tile, &features, &has_data, image.layout().width, take);
        }
        Ok(())
    }

    fn label_tile(
        &self,
        tile: &Tile,
        features: &Features,
        has_data: &[bool],
        width: usize,
        take: &mut dyn FnMut(Run),
    ) {
        let ([columns, rows], [left, top]) = (&tile.core, tile.window.clone().map(|span| span.start));
        let scored = (rows.start - top).saturating_sub(Field::REACH)
            ..features.height.min(rows.end - top + Field::REACH);
        let (mut scores, count) = (self.network.scores(features, scored.clone(), 0), self.label_count());
        if let Some(field) = &self.field {
            let colours = features.colours().map(|plane| &plane[scored.start * features.width..]).collect();
            let messages = Messages::new(probabilities(scores.clone()), colours, features.width);
            field.couple(&mut scores, messages);
        }
        let shares = probabilities(scores);
        let (mut labels, mut marginals) = (vec![0; columns.len()], vec![0.0; columns.len() * count]);
        for y in rows.clone() {
            let first = (y - top - scored.start) * features.width + columns.start - left;
            let has_data = &has_data[(y - top) * features.width + columns.start - left..];
            for (x, (best, marginals)) in labels.iter_mut().zip(marginals.chunks_exact_mut(count)).enumerate()
            {
                let mut highest = 0.0;
                *best = UNLABELLED;
                for (shares, &label) in shares.iter().zip(&self.labels) {
                    let share = if has_data[x] { shares[first + x] } else { 0.0 };
                    marginals[usize::from(label)] = share;
                    (*best, highest) = if share > highest { (label, share) } else { (*best, highest) };
                }
            }
            take(Run { start: y * width + columns.start, labels: &labels, marginals: &marginals });
        }
    }
}
