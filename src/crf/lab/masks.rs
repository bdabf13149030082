//! Labels from mask images, as people save them: 0/1, 0/255, a palette, or any few values.

use crate::crf::MOST_LABELS;
use crate::imaging::Raster;
use crate::{Error, Result};

/// Red, green, blue and opacity, which is 0 or 1. A grey is all three colours alike.
pub type Colour = [f32; 4];

const CLEAR: Colour = [0.0; 4];
const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];
const WHITE: Colour = [255.0, 255.0, 255.0, 1.0];

/// The labels of some masks.
#[derive(Clone, Debug)]
pub struct Masks {
    /// The colour of each label, darkest first.
    pub palette: Vec<Colour>,
    /// For each mask, the label of each pixel.
    pub labels: Vec<Vec<u8>>,
}

impl Masks {
    /// Gives each distinct colour of these named masks a label. Fails if there are more than a CRF can have.
    pub fn read(masks: &[(String, &dyn Raster)]) -> Result<Self> {
        let mut each =
            masks.iter().map(|(name, mask)| Self::of_one(name, *mask)).collect::<Result<Vec<_>>>()?;
        agree_on_binary(&mut each);
        let mut palette: Vec<Colour> = Vec::new();
        for ((name, _), mask) in masks.iter().zip(&each) {
            for colour in &mask.palette {
                if index_in(&mut palette, *colour).is_none() {
                    return Err(Error::refused(format!(
                        "With {name}, the masks have more than {MOST_LABELS} different values between them. \
                         Each label must have the same value in every mask."
                    )));
                }
            }
        }
        let key = |colour: &Colour| (colour.iter().sum::<f32>(), *colour);
        let found = palette.clone();
        for colour in &found {
            palette[found.iter().filter(|other| key(other) < key(colour)).count()] = *colour;
        }
        let relabel = |mask: &Self| {
            let place = |colour| palette.iter().position(|known| known == colour).unwrap_or(0) as u8;
            let places: Vec<_> = mask.palette.iter().map(place).collect();
            mask.labels[0].iter().map(|&label| places[usize::from(label)]).collect()
        };
        Ok(Self { labels: each.iter().map(relabel).collect(), palette })
    }

    fn of_one(name: &str, mask: &dyn Raster) -> Result<Self> {
        let layout = mask.layout();
        let mut samples = vec![0.0; layout.row_length() * layout.height];
        mask.read(0, &mut samples);
        let mut palette = Vec::new();
        let label = |pixel: &[f32]| {
            let colour = match *pixel {
                [.., 0.0] if layout.has_alpha() => CLEAR,
                [first, ..] if first.is_nan() => CLEAR,
                [red, green, blue, ..] => [red, green, blue, 1.0],
                _ => [pixel[0], pixel[0], pixel[0], 1.0],
            };
            index_in(&mut palette, colour).ok_or_else(|| {
                Error::refused(format!(
                    "{name} has more than {MOST_LABELS} different values, so it is not a mask of labels. Was it \
                     saved as a JPEG, or resized with smoothing? Save it as a PNG, with one value a label."
                ))
            })
        };
        let labels = samples.chunks_exact(layout.channels).map(label).collect::<Result<_>>()?;
        // A mask of 8 bits that was saved with 16 has every value multiplied by 257.
        if palette.iter().all(|colour| colour[..3].iter().all(|value| value % 257.0 == 0.0)) {
            palette.iter_mut().flat_map(|colour| &mut colour[..3]).for_each(|value| *value /= 257.0);
        }
        Ok(Self { palette, labels: vec![labels] })
    }
}

/// The place of `colour`, which is added if there is room.
fn index_in(palette: &mut Vec<Colour>, colour: Colour) -> Option<u8> {
    if !palette.contains(&colour) && palette.len() < MOST_LABELS {
        palette.push(colour);
    }
    palette.iter().position(|known| *known == colour).map(|index| index as u8)
}

/// Where every mask only tells "on" from "off", 1 and 255 mean the same, and so do black and transparent.
fn agree_on_binary(masks: &mut [Masks]) {
    const ONE: Colour = [1.0; 4];
    let count = |mask: &Masks, kind: [Colour; 2]| mask.palette.iter().filter(|c| kind.contains(c)).count();
    let is_binary = |mask: &Masks| {
        let (off, on) = (count(mask, [CLEAR, BLACK]), count(mask, [ONE, WHITE]));
        off <= 1 && on <= 1 && off + on == mask.palette.len()
    };
    if masks.iter().all(is_binary) {
        for colour in masks.iter_mut().flat_map(|mask| &mut mask.palette) {
            *colour = if colour[0] > 0.0 { WHITE } else { BLACK };
        }
    }
}
