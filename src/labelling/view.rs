//! What the page shows of an image that is being labelled.

use crate::Result;
use crate::imaging::paint::Picture;
use crate::imaging::{Layout, Raster};
use descent_lab_labelling::{COLOURS, FeatureCache, Segmenter, Tile, UNLABELLED};

/// The range of a band is found from about this many rows and as many columns.
const SAMPLED_SIDE: usize = 200;
/// This share of the pixels is shown as black, and as many as white, so that a hot pixel does not darken the rest.
const CLIPPED_SHARE: f64 = 0.002;
/// The colour in which doubt is shown. No label has it.
const DOUBT_COLOUR: [u8; 3] = [255, 40, 40];
/// The opacity of a label's colour inside its outline, of 255.
const TINT: u8 = 85;
const CLEAR: [u8; 4] = [0; 4];

/// A part of an image, of which every `step`-th column and row is shown.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Viewed {
    /// Its first column.
    pub left: usize,
    /// Its first row.
    pub top: usize,
    /// The count of columns of its picture.
    pub width: usize,
    /// The count of rows of its picture.
    pub height: usize,
    /// How many of the image's pixels make one of the picture's, along each side.
    pub step: usize,
}

impl Viewed {
    /// The image's column for each of the picture's, and the same for rows.
    fn places(self, layout: Layout) -> [Vec<usize>; 2] {
        [(self.left, self.width, layout.width), (self.top, self.height, layout.height)].map(
            |(first, count, length)| {
                (0..count).map(|at| (first + at * self.step + self.step / 2).min(length - 1)).collect()
            },
        )
    }

    fn picture(self, layout: Layout, colour: impl Fn(usize) -> [u8; 4]) -> Picture {
        let [columns, rows] = self.places(layout);
        let pixels =
            rows.iter().flat_map(|y| columns.iter().map(move |x| y * layout.width + x)).map(colour).collect();
        Picture { width: self.width, height: self.height, pixels }
    }

    /// Each label in its colour. A pixel with none is clear.
    pub fn labels(self, layout: Layout, labels: &[u8]) -> Picture {
        let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, u8::MAX];
        self.picture(layout, |at| COLOURS.get(usize::from(labels[at])).map_or(CLEAR, opaque))
    }

    /// The same as a tint. Where two labels meet, the higher has an outline, which shows on any colour.
    pub fn outlined_labels(self, layout: Layout, labels: &[u8]) -> Picture {
        let (mut picture, shown) = (self.labels(layout, labels), self.picture(layout, |at| [labels[at]; 4]));
        for (at, pixel) in picture.pixels.iter_mut().enumerate() {
            let (x, own) = (at % self.width, shown.pixels[at]);
            let beside = [at - usize::from(x > 0), at + usize::from(x + 1 < self.width)];
            let neighbours = beside.into_iter().chain([at.wrapping_sub(self.width), at + self.width]);
            if neighbours.filter_map(|other| shown.pixels.get(other)).all(|&other| other >= own) {
                pixel[3] = pixel[3].min(TINT);
            }
        }
        picture
    }

    /// The image in colour. Bytes of red, green and blue are shown as they are, if `is_photograph`. Otherwise each
    /// band is stretched to its range, and the bands take turns at red, green and blue, so that all of them show.
    pub fn image(self, image: &dyn Raster, is_photograph: bool) -> Picture {
        let (layout, alpha) = (image.layout(), image.alpha());
        let bands = Vec::from_iter((0..layout.channels).filter(|&band| Some(band) != alpha));
        let ranges = if is_photograph { vec![[0.0, 255.0]; layout.channels] } else { ranges(image) };
        let ([columns, rows], mut row, mut pixels) =
            (self.places(layout), vec![0.0; layout.row_length()], Vec::new());
        for y in rows {
            image.read(y * row.len(), &mut row);
            pixels.extend(columns.iter().map(|x| &row[x * layout.channels..][..layout.channels]).map(
                |pixel| {
                    let mut colour = [0, 0, 0, u8::MAX];
                    for (turn, &band) in bands.iter().enumerate() {
                        let [black, white] = ranges[band];
                        colour[turn % 3] = colour[turn % 3]
                            .max((255.0 * (pixel[band] - black) / (white - black) + 0.5) as u8);
                    }
                    match bands.len() {
                        _ if pixel[0].is_nan() || alpha.is_some_and(|alpha| pixel[alpha] == 0.0) => CLEAR,
                        1 => [colour[0], colour[0], colour[0], u8::MAX],
                        // Magenta and green, as microscopists show two channels.
                        2 => [colour[0], colour[1], colour[0], u8::MAX],
                        _ => colour,
                    }
                },
            ));
        }
        Picture { width: self.width, height: self.height, pixels }
    }
}

/// The values of each channel that are shown as black and as white.
fn ranges(image: &dyn Raster) -> Vec<[f32; 2]> {
    let layout = image.layout();
    let (mut row, mut values) = (vec![0.0; layout.row_length()], vec![Vec::new(); layout.channels]);
    for y in (0..layout.height).step_by(layout.height.div_ceil(SAMPLED_SIDE)) {
        image.read(y * row.len(), &mut row);
        for pixel in row.chunks_exact(layout.channels).step_by(layout.width.div_ceil(SAMPLED_SIDE)) {
            values
                .iter_mut()
                .zip(pixel)
                .for_each(|(values, &value)| values.extend(value.is_finite().then_some(value)));
        }
    }
    let range = |mut values: Vec<f32>| {
        values.sort_unstable_by(f32::total_cmp);
        let ends = |clipped: usize| Some([*values.get(clipped)?, values[values.len() - 1 - clipped]]);
        let clipped =
            ends((CLIPPED_SHARE * values.len() as f64) as usize).filter(|[black, white]| black < white);
        clipped.or(ends(0)).unwrap_or([0.0, 1.0])
    };
    values.into_iter().map(range).collect()
}

/// What a model makes of each pixel of an image, filled in a tile at a time.
pub struct Overlay {
    layout: Layout,
    /// The likeliest label of each pixel.
    pub labels: Vec<u8>,
    /// 0 where one label is certain, and 255 where the two likeliest are as likely.
    doubts: Vec<u8>,
}

impl Overlay {
    /// With no tile labelled.
    pub fn blank(layout: Layout) -> Self {
        let pixels = layout.width * layout.height;
        Self { layout, labels: vec![UNLABELLED; pixels], doubts: vec![0; pixels] }
    }

    /// Labels some tiles of the image. Fails if it has other bands than the model.
    pub fn fill(
        &mut self,
        model: &Segmenter,
        image: &dyn Raster,
        tiles: &[Tile],
        cache: Option<&FeatureCache>,
    ) -> Result<()> {
        model.predict_tiles(image, tiles, cache, &mut |run| {
            self.labels[run.start..][..run.labels.len()].copy_from_slice(run.labels);
            for (doubt, shares) in
                self.doubts[run.start..].iter_mut().zip(run.marginals.chunks(model.label_count()))
            {
                let [first, second] = shares.iter().fold([0.0; 2], |[first, second], &share| match share {
                    _ if share > first => [share, first],
                    _ if share > second => [first, share],
                    _ => [first, second],
                });
                *doubt = if first > 0.0 { (255.0 * (1.0 - (first - second))) as u8 } else { 0 };
            }
        })
    }

    /// The mean doubt, from 0 to 1.
    pub fn doubt(&self) -> f64 {
        self.doubts.iter().map(|&doubt| f64::from(doubt)).sum::<f64>() / (255.0 * self.doubts.len() as f64)
    }

    /// The more opaque, the less sure the model is. Squaring leaves slight doubts out of the picture.
    pub fn doubt_picture(&self, viewed: Viewed) -> Picture {
        let [red, green, blue] = DOUBT_COLOUR;
        viewed.picture(self.layout, |at| [red, green, blue, (u16::from(self.doubts[at]).pow(2) / 255) as u8])
    }
}
