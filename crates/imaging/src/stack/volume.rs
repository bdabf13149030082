//! Volumes in time: their projections, on which the motion within the plane is found, and their drift in depth.

use super::cross_correlation::BACKGROUND;
use super::frame::Steps;
use crate::filters::fft::{ComplexGrid, Fft};
use crate::filters::{blur, high_pass};
use crate::geometry::Matrix;
use crate::raster::{Grey, Image, Raster, or_zero, sum_of_products};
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
pub struct SliceDetail {
    size: [usize; 2],
    spectrum: ComplexGrid,
    /// The sum of its squares.
    power: f64,
}

impl SliceDetail {
    /// `matrix` takes the pixels of the reference, which has this `size`, to those of the `slice`.
    pub fn new(slice: &dyn Raster, matrix: &Matrix, size: [usize; 2]) -> Self {
        let step = Steps::for_layout(slice.layout()).overall();
        let detail = high_pass(&blur(&shrink_grey(slice, step), 1.0), BACKGROUND);
        let size = size.map(|length| ((length as f64 / step).round() as usize).max(1));
        let (laid, fft) = (resample_cubic(&detail, size, &matrix.rescaled(step.recip())), Fft::new(size));
        let cells = laid.data().iter().map(|&value| [or_zero(value), 0.0]);
        let power = f64::from(sum_of_products(laid.data(), laid.data()));
        Self { size, spectrum: fft.forward(fft.grid([0; 2], size[0], cells)), power }
    }
}

/// The slices of one time. One that could not be read is `None`.
pub type Volume = Vec<Option<SliceDetail>>;

/// Where a volume lies, once its motion within the plane is undone.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    /// How many slices further on it shows what the reference shows.
    pub shift: isize,
    /// Whether its slices match clearly better elsewhere in the plane, or hardly at all, so that the motion was wrong.
    pub is_misplaced: bool,
}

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

    /// Finds where the next `volume` lies, by cross-correlation in three dimensions.
    pub fn follow(&mut self, volume: Volume) -> Depth {
        /// A new drift must match better than the last one by this many standard errors.
        const NEW_DRIFT: f64 = 3.0;
        /// Another place in the plane must do so by this many, since it is the best of up to a million.
        const NEW_PLACE: f64 = 6.0;
        /// It must also be better by this factor, since slanted fibres match about as well one slice on and to the side.
        const AS_GOOD: f64 = 1.04;
        /// The keyframe is replaced once a volume matches it under this share as well as the first did.
        const FADED: f64 = 0.5;
        /// One that falls under this share has not merely faded.
        const LOST: f64 = 0.4;
        let (keyframe, offset) = (&self.keyframe.0, self.keyframe.1);
        // At least half of the slices must overlap.
        let reach = volume.len() as isize / 2;
        let all =
            Vec::from_iter((-reach..=reach).filter_map(|shift| Likeness::new(keyframe, &volume, shift)));
        let best_by = |score: fn(&Likeness) -> f64| all.iter().max_by(|a, b| score(a).total_cmp(&score(b)));
        let Some((best, elsewhere)) = best_by(|one| one.in_place).zip(best_by(|one| one.anywhere)) else {
            return Depth { shift: self.last, is_misplaced: false };
        };
        if elsewhere.anywhere - AS_GOOD * best.in_place > NEW_PLACE * best.error() {
            return Depth { shift: offset + elsewhere.shift, is_misplaced: true };
        }
        // A scene fades little by little. One that fades at once, and leaps in depth too, matches only by chance.
        let has_leapt = (offset + best.shift).abs_diff(self.last) > 1;
        if has_leapt && self.first_correlation.is_some_and(|first| best.in_place < LOST * first) {
            return Depth { shift: self.last, is_misplaced: true };
        }
        let kept = all.iter().find(|one| offset + one.shift == self.last);
        if kept.is_none_or(|kept| best.in_place - kept.in_place > NEW_DRIFT * best.error()) {
            self.last = offset + best.shift;
        }
        if best.in_place < FADED * *self.first_correlation.get_or_insert(best.in_place)
            || 2 * (self.last - offset).abs() > reach
        {
            (self.keyframe, self.first_correlation) = ((volume, self.last), None);
        }
        Depth { shift: self.last, is_misplaced: false }
    }
}

/// How well each slice of one volume correlates with the slice that is `shift` further on in another.
struct Likeness {
    shift: isize,
    /// The correlation where the slices lie, and the best at any place in the plane.
    in_place: f64,
    anywhere: f64,
    /// The count of the pixels that were compared.
    count: f64,
}

impl Likeness {
    fn new(first: &Volume, second: &Volume, shift: isize) -> Option<Self> {
        let pair = |(index, slice): (usize, _)| {
            Some([Option::as_ref(slice)?, second.get(index.wrapping_add_signed(shift))?.as_ref()?])
        };
        let pairs: Vec<[&SliceDetail; 2]> = first.iter().enumerate().filter_map(pair).collect();
        let size = pairs.first()?[0].size;
        let products = Fft::new(size).correlate_all(pairs.iter().map(|pair| pair.map(|one| &one.spectrum)));
        let [first_power, second_power] = [0, 1].map(|k| pairs.iter().map(|pair| pair[k].power).sum::<f64>());
        let unmoved = products.real(0, 0);
        let highest = products.peaks(1.0).first().map_or(unmoved, |&(height, _)| height);
        let [in_place, anywhere] =
            [unmoved, highest].map(|product| f64::from(product) / (first_power * second_power).sqrt());
        let count = (pairs.len() * size[0] * size[1]) as f64;
        in_place.is_finite().then_some(Self { shift, in_place, anywhere, count })
    }

    /// The standard error of the correlation in place.
    fn error(&self) -> f64 {
        /// Smoothing by one pixel makes this many pixels vary as one.
        const CORRELATION_AREA: f64 = 12.0;
        // Rounding alone must not choose between slices that are all the same.
        let unexplained = (1.0 - self.in_place * self.in_place).max(0.01);
        unexplained * (CORRELATION_AREA / self.count).sqrt()
    }
}
