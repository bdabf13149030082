//! Volumes in time: their projections, on which the motion within the plane is found, and their drift in depth.

use super::cross_correlation::BACKGROUND;
use super::frame::Steps;
use crate::filters::{blur, high_pass};
use crate::geometry::Matrix;
use crate::raster::{Grey, Image, Raster, or_zero, sum_of_products, where_known};
use crate::resampling::{resample_cubic, shrink_grey};

/// The mean of the slices of a volume, in grey.
#[derive(Default)]
pub struct Projection {
    /// The sum and the count of each pixel.
    totals: Option<[Image; 2]>,
}

impl Projection {
    /// Adds a slice. One of another size than the first is left out.
    pub fn add(&mut self, slice: &dyn Raster) {
        let (grey, layout) = (Grey::new(slice), slice.layout());
        let zeros = || Image::from_fn(layout.width, layout.height, |_, _| 0.0);
        let [sums, counts] = self.totals.get_or_insert_with(|| [zeros(), zeros()]);
        if sums.layout() == grey.layout() {
            let values = shrink_grey(slice, 1.0);
            for ((sum, count), &value) in sums.data_mut().iter_mut().zip(counts.data_mut()).zip(values.data())
            {
                (*sum, *count) = (*sum + or_zero(value), *count + f32::from(!value.is_nan()));
            }
        }
    }

    /// The mean, unless no slice was added.
    pub fn mean(self) -> Option<Image> {
        let [mut sums, counts] = self.totals?;
        sums.data_mut().iter_mut().zip(counts.data()).for_each(|(sum, count)| *sum /= count);
        Some(sums)
    }
}

/// The detail of one slice, small, and laid on the reference.
#[derive(Clone)]
pub struct SliceDetail(Image);

impl SliceDetail {
    /// `matrix` takes the pixels of the reference, which has this `size`, to those of the `slice`.
    pub fn new(slice: &dyn Raster, matrix: &Matrix, size: [usize; 2]) -> Self {
        let step = Steps::for_layout(slice.layout()).overall();
        let detail = high_pass(&blur(&shrink_grey(slice, step), 1.0), BACKGROUND);
        let small = size.map(|length| ((length as f64 / step).round() as usize).max(1));
        Self(resample_cubic(&detail, small, &matrix.rescaled(step.recip())))
    }
}

/// The slices of one time. One that could not be read is `None`.
pub type Volume = Vec<Option<SliceDetail>>;

/// Follows the drift in depth, in whole slices, from the reference outwards.
#[derive(Clone)]
pub struct DepthTracker {
    /// The volume that others are compared with, and its own drift. It is the reference for as long as that serves,
    /// so that a drift of a fraction of a slice at a time still adds up.
    keyframe: (Volume, isize),
    /// How well the first volume after the keyframe matched it.
    first_correlation: Option<f64>,
    last: isize,
}

impl DepthTracker {
    /// Starts at the reference.
    pub fn new(reference: Volume) -> Self {
        Self { keyframe: (reference, 0), first_correlation: None, last: 0 }
    }

    /// How many slices further on `volume` shows what the reference shows.
    pub fn follow(&mut self, volume: Volume) -> isize {
        /// A new drift must match better than the last one by this many standard errors.
        const STANDARD_ERRORS: f64 = 3.0;
        /// The keyframe is replaced once a volume matches it under this share as well as the first did.
        const FADED: f64 = 0.5;
        let (keyframe, offset) = (&self.keyframe.0, self.keyframe.1);
        // At least half of the slices must overlap.
        let reach = volume.len() as isize / 2;
        let scored = |shift: isize| Some((correlation(keyframe, &volume, shift)?, shift));
        let Some(((best, error), shift)) =
            (-reach..=reach).filter_map(scored).max_by(|a, b| a.0.0.total_cmp(&b.0.0))
        else {
            return self.last;
        };
        if scored(self.last - offset).is_none_or(|((kept, _), _)| best - kept > STANDARD_ERRORS * error) {
            self.last = offset + shift;
        }
        if best < FADED * *self.first_correlation.get_or_insert(best)
            || 2 * (self.last - offset).abs() > reach
        {
            (self.keyframe, self.first_correlation) = ((volume, self.last), None);
        }
        self.last
    }
}

/// The correlation of each slice of `first` with the one that is `shift` further on in `second`, and its standard error.
fn correlation(first: &Volume, second: &Volume, shift: isize) -> Option<(f64, f64)> {
    /// Smoothing by one pixel makes this many pixels vary as one.
    const CORRELATION_AREA: f64 = 12.0;
    let mut sums = [0.0; 4];
    for (index, slice) in first.iter().enumerate() {
        let other = second.get(index.wrapping_add_signed(shift)).and_then(Option::as_ref);
        let Some((SliceDetail(a), SliceDetail(b))) = slice.as_ref().zip(other) else { continue };
        let power = |own: &Image, other: &Image| -> f32 {
            own.data()
                .iter()
                .zip(other.data())
                .map(|(&own, &other)| or_zero(where_known(own * own, other)))
                .sum()
        };
        let terms = [sum_of_products(a.data(), b.data()), power(a, b), power(b, a), a.data().len() as f32];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(term));
    }
    let [product, first_power, second_power, count] = sums;
    let correlation = product / (first_power * second_power).sqrt();
    // Rounding alone must not choose between slices that are all the same.
    let unexplained = (1.0 - correlation * correlation).max(0.01);
    correlation.is_finite().then(|| (correlation, unexplained * (CORRELATION_AREA / count).sqrt()))
}
