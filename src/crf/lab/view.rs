//! What the page shows of one image.

use super::CrfProblem;
use crate::Result;
use crate::crf::potentials::best_label;
use crate::crf::{Budget, Decoder, Inference, Picture, Subject};
use crate::imaging::Image;

/// The image to show.
#[derive(Clone, Copy, Debug)]
pub enum Which<'a> {
    /// One of the data set. Held-out images follow the training ones.
    Index(usize),
    /// Any other, of any size, in the units of the data set.
    New(&'a Image),
}

/// One image, as some weights see it.
#[derive(Clone, Debug)]
pub struct View {
    /// The count of columns.
    pub width: usize,
    /// The count of rows.
    pub height: usize,
    /// Indexed by `pixel * label_count + label`.
    pub marginals: Vec<f32>,
    /// The decoded labels, or the reason that this decoder cannot run.
    pub decoded: std::result::Result<Vec<u8>, String>,
    /// Whether inference converged.
    pub converged: bool,
}

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

impl CrfProblem {
    /// One image of the data set, in the units of the data, with its true labels. Fails if there is none.
    pub fn example(&self, index: usize) -> Result<(Image, Vec<u8>)> {
        let subject = Subject::Index(index);
        let picture = self.crf.picture(&subject)?;
        let image = Image::new(picture.width(), picture.height(), single(&self.crf.restore(&picture)))?;
        Ok((image, picture.labels().to_vec()))
    }

    /// Infers and decodes one image. [`Decoder::Marginals`] takes the largest of the marginals shown.
    /// Fails if the weights or the image do not fit, or if exact inference would take too long.
    pub fn view(
        &self,
        weights: &[f64],
        image: Which,
        inference: Inference,
        decoder: Decoder,
    ) -> Result<View> {
        let subject = match image {
            Which::Index(index) => Subject::Index(index),
            Which::New(image) => {
                let pixels: Vec<_> = image.data().iter().map(|&value| f64::from(value)).collect();
                Subject::New(Picture::unlabelled(image.width(), image.height(), &pixels, "image.data")?)
            }
        };
        let picture = self.crf.picture(&subject)?;
        let marginals = self.crf.infer(weights, &subject, inference, Budget::SCORING)?;
        let decoded = match decoder {
            Decoder::Marginals => Ok(marginals.values.chunks(self.label_count()).map(best_label).collect()),
            _ => self.crf.decode(weights, &subject, decoder, Budget::SCORING).map(|decoded| decoded.labels),
        };
        Ok(View {
            width: picture.width(),
            height: picture.height(),
            marginals: single(&marginals.values),
            decoded: decoded.map_err(|reason| reason.to_string()),
            converged: marginals.converged,
        })
    }
}
