//! The frames of a stack before and after alignment, and their means, which are sharp only if they are aligned.

use super::Preview;
use crate::align::Transform;
use crate::imaging::paint::{self, Picture};
use crate::imaging::{Image, Layout, Raster, resample_linear, shrink_grey};
use crate::registration::Matrix;

/// The longest side of a frame on the screen.
const LONGEST: f64 = 640.0;

/// One picture as it was, and as it is aligned.
#[derive(serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeforeAndAfter {
    before: Picture,
    after: Picture,
}

/// Draws frames on the reference's pixels, made small enough for the screen.
pub struct MovieView {
    screen: Layout,
    step: f64,
    /// Before and after: the sum at each pixel, and the count of frames with data there.
    totals: [Vec<[f32; 2]>; 2],
}

impl MovieView {
    /// For a stack whose reference has this size.
    pub fn new(reference: Layout) -> Self {
        let step = reference.step_to_fit(LONGEST);
        let [width, height] =
            [reference.width, reference.height].map(|side| ((side as f64 / step) as usize).max(1));
        let totals = vec![[0.0; 2]; width * height];
        Self { screen: Layout { width, height, channels: 1 }, step, totals: [totals.clone(), totals] }
    }

    /// Draws a frame, whose colours may be `bytes`. One with no `transform` stays as it is.
    pub fn draw(&self, frame: impl Raster, bytes: bool, transform: Option<&Transform>) -> BeforeAndAfter {
        let (preview, unmoved) = (Preview::new(frame, LONGEST, bytes), Matrix::IDENTITY.into());
        let [before, after] = [&unmoved, transform.unwrap_or(&unmoved)]
            .map(|moved| preview.picture(&preview.seen(&Matrix::zoom(self.step), moved, self.screen)));
        BeforeAndAfter { before, after }
    }

    /// Adds an aligned frame to the means.
    pub fn add(&mut self, frame: &dyn Raster, Transform { matrix, bend }: &Transform) {
        let (before, size) = (shrink_grey(frame, self.step), [self.screen.width, self.screen.height]);
        let outer = matrix.then(&Matrix::zoom(self.step.recip()));
        let after = resample_linear(&before, size, &Matrix::zoom(self.step), bend.as_ref(), &outer);
        for (totals, image) in self.totals.iter_mut().zip([before, after]) {
            let rows = totals.chunks_exact_mut(size[0]).zip(image.data().chunks_exact(image.width()));
            for (totals, row) in rows {
                for ([sum, count], &value) in totals.iter_mut().zip(row) {
                    (*sum, *count) =
                        if value.is_finite() { (*sum + value, *count + 1.0) } else { (*sum, *count) };
                }
            }
        }
    }

    /// The means of the aligned frames so far, both in the same range of greys.
    pub fn means(&self) -> BeforeAndAfter {
        let Layout { width, height, .. } = self.screen;
        let mean = |totals: &Vec<[f32; 2]>| {
            Image::from_fn(width, height, |x, y| totals[y * width + x][0] / totals[y * width + x][1])
        };
        let means = self.totals.each_ref().map(mean);
        let range = paint::display_range(&means[1]);
        let [before, after] = means.map(|mean| paint::colour(self.screen, mean.data(), range));
        BeforeAndAfter { before, after }
    }
}
