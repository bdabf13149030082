//! Chooses the labelled pixels to train on.

use crate::imaging::Raster;
use crate::random::{Purpose, generator};
use crate::{Error, Result};
use descent_lab_labelling::{LabelledPixel, MOST_LABELS, Tile, UNLABELLED, band_count, tiles};
use rand::RngExt;

/// Of more labelled pixels, a sample of about this many is kept.
const MOST_EXAMPLES: f64 = 30_000.0;
/// About so many of the pixels that are not labelled are kept too.
const UNLABELLED_EXAMPLES: f64 = 4000.0;

/// A pixel to learn from.
#[derive(Clone, Copy)]
pub struct Example {
    /// Its column and row in the window of its tile.
    pub place: [usize; 2],
    /// The place of its label among those that are present. It is their count if the pixel has no label.
    pub output: usize,
}

/// A tile that has examples.
pub struct Source {
    pub image: usize,
    pub tile: Tile,
    pub examples: Vec<Example>,
}

/// The examples of all the images.
pub struct Examples {
    /// The labels that are present, in rising order.
    pub labels: Vec<u8>,
    /// How many pixels each of them has.
    pub counts: Vec<f64>,
    /// How many pixels have none.
    pub unlabelled: f64,
    pub sources: Vec<Source>,
}

/// The share of the examples that each label gets. It goes by the square root of the label's count, so that a rare
/// label is seen often enough to be learned.
pub fn shares(counts: &[f64]) -> Vec<f64> {
    let total: f64 = counts.iter().map(|count| count.sqrt()).sum();
    counts.iter().map(|count| count.sqrt() / total).collect()
}

impl Examples {
    /// The share of the pixels that have no label: near 1 for strokes, and 0 for whole masks.
    pub fn sparsity(&self) -> f64 {
        self.unlabelled / (self.unlabelled + self.counts.iter().sum::<f64>())
    }

    /// The examples that have a label, each with its place in its whole image.
    pub fn labelled(&self) -> impl Iterator<Item = LabelledPixel> {
        let all = self.sources.iter().flat_map(|Source { image, tile, examples }| {
            examples.iter().map(move |&Example { place, output }| LabelledPixel {
                image: *image,
                place: [0, 1].map(|axis| tile.window[axis].start + place[axis]),
                output,
            })
        });
        all.filter(|pixel| pixel.output < self.labels.len())
    }

    /// Fails unless each image has labels of its own size, all have the same bands, and two labels are present.
    pub fn choose(images: &[&dyn Raster], masks: &[&dyn Raster], seed: u64) -> Result<Self> {
        check(images, masks)?;
        let mut all_counts = [0_u64; MOST_LABELS];
        for (index, &mask) in masks.iter().enumerate() {
            count_labels(index, mask, &mut all_counts)?;
        }
        let labels: Vec<u8> =
            (0..MOST_LABELS as u8).filter(|&label| all_counts[usize::from(label)] > 0).collect();
        if labels.len() < 2 {
            let found =
                labels.first().map_or("no labelled pixel".into(), |only| format!("only one label, {only}"));
            return Err(Error::refused(format!(
                "the labels have {found}, but at least two labels are needed, such as 0 for the background and 1 for \
                 the objects. The value {UNLABELLED} means \"not labelled\""
            )));
        }
        let counts = Vec::from_iter(labels.iter().map(|&label| all_counts[usize::from(label)] as f64));
        let mut chances = Vec::from_iter(
            shares(&counts).iter().zip(&counts).map(|(share, count)| MOST_EXAMPLES * share / count),
        );
        let pixels: f64 = masks.iter().map(|mask| (mask.layout().width * mask.layout().height) as f64).sum();
        let unlabelled = pixels - counts.iter().sum::<f64>();
        chances.push(UNLABELLED_EXAMPLES / pixels);
        let output_of: [usize; MOST_LABELS] =
            std::array::from_fn(|label| labels.partition_point(|&known| usize::from(known) < label));
        let (mut random, mut sources) = (generator(seed, Purpose::Shuffle, 0), Vec::new());
        for (image, mask) in masks.iter().enumerate() {
            let layout = mask.layout();
            for tile in tiles(layout.width, layout.height, true) {
                let ([columns, rows], mut examples) = (&tile.core, Vec::new());
                let mut row = vec![0.0; columns.len()];
                for y in rows.clone() {
                    mask.read(y * layout.width + columns.start, &mut row);
                    for (x, &label) in columns.clone().zip(&row) {
                        let output = output_of.get(label as usize).copied().unwrap_or(labels.len());
                        if random.random::<f64>() < chances[output] {
                            examples.push(Example {
                                place: [x - tile.window[0].start, y - tile.window[1].start],
                                output,
                            });
                        }
                    }
                }
                let is_labelled = examples.iter().any(|example| example.output < labels.len());
                sources.extend(is_labelled.then_some(Source { image, tile, examples }));
            }
        }
        Ok(Self { labels, counts, unlabelled, sources })
    }
}

fn check(images: &[&dyn Raster], masks: &[&dyn Raster]) -> Result<()> {
    if images.is_empty() {
        return Err(Error::invalid("images", "an empty list", "a list of at least one image"));
    }
    if masks.len() != images.len() {
        let allowed = format!("a list of {}, with one for each image", images.len());
        return Err(Error::invalid("labels", format!("a list of {}", masks.len()), allowed));
    }
    let size = |raster: &dyn Raster| format!("{} × {} pixels", raster.layout().width, raster.layout().height);
    for (index, (&image, &mask)) in images.iter().zip(masks).enumerate() {
        if size(mask) != size(image) {
            return Err(Error::invalid(
                format!("labels[{index}]"),
                size(mask),
                format!("the size of its image, {}", size(image)),
            ));
        }
        if let channels @ 2.. = mask.layout().channels {
            let allowed = format!("1: a label, or {UNLABELLED}, for each pixel");
            return Err(Error::invalid(
                format!("the count of channels of labels[{index}]"),
                channels,
                allowed,
            ));
        }
        if band_count(image) != band_count(images[0]) {
            let allowed = format!("that of the first image, {}", band_count(images[0]));
            return Err(Error::invalid(
                format!("the count of bands of images[{index}]"),
                band_count(image),
                allowed,
            ));
        }
    }
    Ok(())
}

fn count_labels(index: usize, mask: &dyn Raster, counts: &mut [u64; MOST_LABELS]) -> Result<()> {
    let mut row = vec![0.0; mask.layout().width];
    for y in 0..mask.layout().height {
        mask.read(y * row.len(), &mut row);
        for (x, &label) in row.iter().enumerate().filter(|(_, label)| **label != f32::from(UNLABELLED)) {
            let Some(count) = counts.get_mut(label as usize).filter(|_| f32::from(label as u8) == label)
            else {
                let allowed = format!("a label from 0 to {}, or {UNLABELLED} for none", MOST_LABELS - 1);
                return Err(Error::invalid(
                    format!("labels[{index}] at column {x}, row {y}"),
                    label,
                    allowed,
                ));
            };
            *count += 1;
        }
    }
    Ok(())
}
