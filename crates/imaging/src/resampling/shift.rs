//! Cubic resampling for a motion that is only a shift.

use super::cubic::{cubic_weights_at, weigh_four};
use crate::raster::Image;

/// The image of this `size` whose pixel p is `image` at p + `by`, or NaN within two pixels of its edge.
///
/// It equals a cubic [`Warp`](super::Warp), and is several times as fast, since all pixels have the same weights.
pub fn shifted(image: &Image, by: [f64; 2], [width, height]: [usize; 2]) -> Image {
    let mut result = Image::from_fn(width, height, |_, _| f32::NAN);
    let [across, down] = by.map(cubic_weights_at);
    // The first pixel under the kernel, and the pixels of the result for which all four exist.
    let [left, top] = by.map(|length| (length.floor() - 1.0).clamp(-1e6, 1e6) as isize);
    let inside = |first: isize, own: usize, length: usize| {
        (-first).max(0)..(own as isize - 3 - first).min(length as isize)
    };
    let (columns, own) = (inside(left, image.width(), width), image.width());
    let mut blended = vec![0.0; own];
    for y in inside(top, image.height(), height).filter(|_| !columns.is_empty()) {
        weigh_four(&image.data()[(y + top) as usize * own..], own, down, &mut blended);
        let row = &mut result.data_mut()[y as usize * width..][columns.start as usize..columns.end as usize];
        weigh_four(&blended[(columns.start + left) as usize..], 1, across, row);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resampling::{Interpolation, Warp};

    #[test]
    fn a_shift_has_the_values_of_the_general_warp() {
        let image = Image::from_fn(23, 17, |x, y| ((x * x + 3 * y * y) as f32).sin());
        for (by, known) in [([2.3, -4.6], 19 * 13), ([-0.5, 0.25], 18 * 14), ([40.0, 0.0], 0)] {
            let matrix = [[1.0, 0.0, by[0]], [0.0, 1.0, by[1]], [0.0, 0.0, 1.0]];
            let warp = Warp { interpolation: Interpolation::Cubic, ..Warp::new(&image, &matrix, [20, 19]) };
            let (fast, plain) = (shifted(&image, by, [20, 19]), warp.samples());
            let agreeing = fast.data().iter().zip(plain).filter(|(fast, plain)| (*fast - plain).abs() < 1e-4);
            assert_eq!(
                [agreeing.count(), fast.data().iter().filter(|value| value.is_finite()).count()],
                [known; 2]
            );
        }
    }
}
