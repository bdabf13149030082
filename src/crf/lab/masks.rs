//! Labels from mask images, as people save them: 0/1, 0/255, a palette, or any few values.

use crate::crf::{MOST_LABELS, UNLABELLED};
use crate::imaging::Raster;
use crate::{Error, Result};

/// Red, green, blue and opacity, which is 0 or 1. A grey is all three colours alike.
pub type Colour = [f32; 4];

const CLEAR: Colour = [0.0; 4];
const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];
const WHITE: Colour = [255.0, 255.0, 255.0, 1.0];
/// The colour of index 255 in the palette of PASCAL VOC, which many data sets share.
const VOID: Colour = [224.0, 224.0, 192.0, 1.0];
/// A grey below this is too dark to be meant for the eye, so it is the number of a label.
const FIRST_SHADE: f32 = 64.0;

/// The labels of some masks.
#[derive(Clone, Debug)]
pub struct Masks {
    /// The colour of each label, darkest first.
    pub palette: Vec<Colour>,
    /// For each mask, the label of each pixel, or [`UNLABELLED`].
    pub labels: Vec<Vec<u8>>,
}

impl Masks {
    /// Gives each distinct colour of these named masks a label. Fails if there are more than a CRF can have.
    pub fn read(masks: &[(String, &dyn Raster)]) -> Result<Self> {
        let read = Self::read_up_to(masks, MOST_LABELS)?;
        if read.palette.len() > MOST_LABELS {
            return Err(Error::refused(format!("The masks have more than {MOST_LABELS} different values.")));
        }
        Ok(read)
    }

    /// The same with room for `most` labels and one more colour, which may mean "not labelled".
    pub(crate) fn read_up_to(masks: &[(String, &dyn Raster)], most: usize) -> Result<Self> {
        let mut each =
            masks.iter().map(|(name, mask)| Self::of_one(name, *mask, most)).collect::<Result<Vec<_>>>()?;
        agree_on_binary(&mut each);
        let mut palette: Vec<Colour> = Vec::new();
        for ((name, _), mask) in masks.iter().zip(&each) {
            for colour in &mask.palette {
                if index_in(&mut palette, *colour, most).is_none() {
                    return Err(Error::refused(format!(
                        "With {name}, the masks have more than {most} different values between them. \
                         Each label must have the same value in every mask."
                    )));
                }
            }
        }
        let void = void_colour(&palette);
        palette.retain(|&colour| Some(colour) != void);
        let key = |colour: &Colour| (colour.iter().sum::<f32>(), *colour);
        let found = palette.clone();
        for colour in &found {
            palette[found.iter().filter(|other| key(other) < key(colour)).count()] = *colour;
        }
        let relabel = |mask: &Self| {
            let place =
                |colour| palette.iter().position(|known| known == colour).map_or(UNLABELLED, |at| at as u8);
            let places: Vec<_> = mask.palette.iter().map(place).collect();
            mask.labels[0].iter().map(|&label| places[usize::from(label)]).collect()
        };
        Ok(Self { labels: each.iter().map(relabel).collect(), palette })
    }

    fn of_one(name: &str, mask: &dyn Raster, most: usize) -> Result<Self> {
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
            index_in(&mut palette, colour, most).ok_or_else(|| {
                Error::refused(format!(
                    "{name} has more than {most} different values, so it is not a mask of labels. Was it \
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

/// The place of `colour`, which is added if there is room. There is for `most` labels, and for "not labelled".
fn index_in(palette: &mut Vec<Colour>, colour: Colour, most: usize) -> Option<u8> {
    if !palette.contains(&colour) && palette.len() <= most {
        palette.push(colour);
    }
    palette.iter().position(|known| *known == colour).map(|index| index as u8)
}

fn is_grey(&[red, green, blue, _]: &Colour) -> bool {
    red == green && green == blue
}

fn is_number(colour: &Colour) -> bool {
    is_grey(colour) && colour[0] < FIRST_SHADE
}

/// The colour that means "not labelled": 255 beside the numbers of labels, or its colour in VOC's palette.
/// With only two colours both are labels, and so is white beside shades or colours, as in 0, 128 and 255.
fn void_colour(palette: &[Colour]) -> Option<Colour> {
    let is_numbered = palette.iter().all(|colour| *colour == WHITE || is_number(colour));
    (palette.len() > 2).then_some(if is_numbered { WHITE } else { VOID })
}

/// Where every mask only tells "on" from "off", all their ways to write that mean the same two labels.
///
/// "Off" is black or transparent, and "on" may be a number, a shade or a colour. Two different values of one
/// kind, such as 1 and 2, or red and green, are two labels, so those masks are left as they are.
fn agree_on_binary(masks: &mut [Masks]) {
    let is_on = |colour: &&Colour| ![CLEAR, BLACK].contains(colour);
    let is_binary = |mask: &Masks| {
        let on = mask.palette.iter().filter(is_on).count();
        on <= 1 && mask.palette.len() - on <= 1
    };
    let mut on = Vec::new();
    for colour in masks.iter().flat_map(|mask| &mask.palette).filter(is_on) {
        index_in(&mut on, *colour, MOST_LABELS);
    }
    let kind = |colour: &Colour| (is_grey(colour), is_number(colour));
    let kinds_differ = on.iter().all(|a| on.iter().all(|b| a == b || kind(a) != kind(b)));
    if kinds_differ && masks.iter().all(is_binary) {
        let shared = if let [only] = on[..] { only } else { WHITE };
        for colour in masks.iter_mut().flat_map(|mask| &mut mask.palette) {
            *colour = if is_on(&&*colour) { shared } else { BLACK };
        }
    }
}
