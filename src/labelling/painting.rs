//! What the user has labelled on one image: a mask from a file, and strokes of a brush over it.

use crate::crf::Masks;
use crate::imaging::{Layout, Raster};
use crate::{Error, Result};
use descent_lab_labelling::{COLOURS, MOST_LABELS, UNLABELLED};

/// What a round brush drew. Lengths are in pixels, and the first pixel spans 0 to 1.
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BrushStroke {
    /// The label, or 255 for the eraser.
    pub label: u8,
    /// The radius of the brush.
    pub radius: f64,
    /// The x and the y of each point in turn.
    pub points: Vec<f64>,
}

/// A label, or [`UNLABELLED`], for each pixel of an image.
#[derive(Clone)]
pub struct Painting {
    layout: Layout,
    /// Row by row.
    pub labels: Vec<u8>,
}

impl Painting {
    /// With no pixel labelled.
    pub fn blank(Layout { width, height, .. }: Layout) -> Self {
        Self { layout: Layout { width, height, channels: 1 }, labels: vec![UNLABELLED; width * height] }
    }

    /// Reads named masks as people save them. A value has one label in all of them. Masks that hold the labels'
    /// numbers, or that were saved from here, keep those numbers. Fails if there are over 16 values.
    pub fn of_masks(masks: &[(String, &dyn Raster)]) -> Result<Vec<Self>> {
        let Masks { palette, labels } = Masks::read_up_to(masks, MOST_LABELS)?;
        let colours = Vec::from_iter(palette.iter().map(|&[red, green, blue, _]| [red, green, blue]));
        let ours = |colour: &[f32; 3]| {
            COLOURS.iter().position(|own| own.map(f32::from) == *colour).map(|at| at as u8)
        };
        let saved = |colour: &[f32; 3]| if *colour == [255.0; 3] { Some(UNLABELLED) } else { ours(colour) };
        let number =
            |colour: &[f32; 3]| (0..MOST_LABELS as u8).find(|&label| *colour == [f32::from(label); 3]);
        let is_opaque = palette.iter().all(|colour| colour[3] > 0.0);
        let numbers = Option::<Vec<u8>>::from_iter(colours.iter().map(saved))
            .or_else(|| colours.iter().map(number).collect())
            .filter(|_| is_opaque);
        if numbers.is_none() && palette.len() > MOST_LABELS {
            return Err(Error::refused(format!("The masks have more than {MOST_LABELS} different values.")));
        }
        let renumber = |label: u8| {
            numbers.as_ref().and_then(|all| all.get(usize::from(label))).copied().unwrap_or(label)
        };
        let painting = |(labels, (_, mask)): (Vec<u8>, &(String, &dyn Raster))| Self {
            layout: Layout { channels: 1, ..mask.layout() },
            labels: labels.into_iter().map(renumber).collect(),
        };
        Ok(labels.into_iter().zip(masks).map(painting).collect())
    }

    /// Gives the stroke's label to each pixel whose centre it covers.
    pub fn paint(&mut self, BrushStroke { label, radius, points }: &BrushStroke) {
        /// Even the finest brush covers the centre of the pixel that it is in.
        const LEAST_RADIUS: f64 = std::f64::consts::FRAC_1_SQRT_2;
        let (radius, points) = (radius.max(LEAST_RADIUS), points.as_chunks::<2>().0);
        let span = |one: f64, other: f64, length: usize| {
            (one.min(other) - radius) as usize..length.min((one.max(other) + radius + 1.0) as usize)
        };
        for (&[x0, y0], &[x1, y1]) in points.iter().zip(points.iter().skip(1).chain(points.last())) {
            let (dx, dy) = (x1 - x0, y1 - y0);
            for y in span(y0, y1, self.layout.height) {
                for x in span(x0, x1, self.layout.width) {
                    let (across, down) = (x as f64 + 0.5 - x0, y as f64 + 0.5 - y0);
                    let along = ((across * dx + down * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE))
                        .clamp(0.0, 1.0);
                    if (across - along * dx).powi(2) + (down - along * dy).powi(2) <= radius * radius {
                        self.labels[y * self.layout.width + x] = *label;
                    }
                }
            }
        }
    }

    /// The labels that some pixel has, in rising order.
    pub fn present(&self) -> Vec<u8> {
        let mut is_present = [false; 256];
        self.labels.iter().for_each(|&label| is_present[usize::from(label)] = true);
        (0..UNLABELLED).filter(|&label| is_present[usize::from(label)]).collect()
    }
}

impl Raster for Painting {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        samples.iter_mut().zip(&self.labels[start..]).for_each(|(sample, &label)| *sample = label.into());
    }
}
