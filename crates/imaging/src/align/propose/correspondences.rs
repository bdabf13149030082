//! Pairs the keypoints of two images by their descriptors.

use crate::align::prepare::{DESCRIPTOR_NORM, Keypoint};
use crate::geometry::{Pose, distance};
use crate::statistics::best_first;
use wide::{i16x8, i32x4};

/// A keypoint of each image that look alike.
#[derive(Clone, Copy)]
pub struct Correspondence {
    /// The motion that takes one to the other.
    pub pose: Pose,
    /// How far off `pose.to` may be, in pixels.
    pub uncertainty: f64,
}

/// One part of the descriptors of four keypoints. Each vector holds the same two numbers of all four.
type Interleaved = [i16x8; 8];

fn interleave(keypoints: &[&Keypoint], part: usize) -> Interleaved {
    let number = |lane: usize, index: usize| keypoints.get(lane).map_or(0, |one| one.descriptor[part][index]);
    std::array::from_fn(|k| i16x8::from(std::array::from_fn(|lane| number(lane / 2, 2 * k + lane % 2))))
}

/// Sets `products` to the dot products of one part of a descriptor with that of all `others`.
///
/// One part fits in the processor's registers, so this is twice as fast as taking the four together.
#[inline(never)]
fn multiply(query: &[i16; 16], others: &[Interleaved], products: &mut [i32x4]) {
    let query: Interleaved =
        bytemuck::cast::<_, [i32; 8]>(*query).map(|two| bytemuck::cast(i32x4::splat(two)));
    for (product, four) in products.iter_mut().zip(others) {
        *product = (0..8).fold(i32x4::ZERO, |sum, k| sum + query[k].dot(four[k]));
    }
}

/// The best similarity that one keypoint has met, and the best at any other place.
#[derive(Clone, Copy)]
struct Nearest<'a> {
    keypoint: &'a Keypoint,
    is_turned: bool,
    similarity: i32,
    next_similarity: i32,
}

impl<'a> Nearest<'a> {
    #[inline]
    fn meet(&mut self, keypoint: &'a Keypoint, similarity: i32, is_turned: bool) {
        if similarity <= self.next_similarity {
            return;
        }
        /// Within this many pixels of its level, a keypoint is the same blob found at another level, and no rival.
        const SAME_BLOB: f64 = 2.0;
        if distance(keypoint.at, self.keypoint.at) > SAME_BLOB * keypoint.step.max(self.keypoint.step) {
            self.next_similarity = similarity.min(self.similarity);
        }
        if similarity > self.similarity {
            *self = Self { keypoint, is_turned, similarity, ..*self };
        }
    }

    /// The ratio of the squared distances to the nearest descriptor and to the next.
    fn ratio(&self) -> f32 {
        /// Added to both, so that two perfect twins are a tie.
        const TIE: f32 = 0.01;
        let apart = |similarity: i32| 1.0 - similarity as f32 / DESCRIPTOR_NORM + TIE;
        apart(self.similarity) / apart(self.next_similarity)
    }
}

/// Matches each keypoint of the smaller set to its nearest descriptor, unless another place is nearly as near.
///
/// Gives the matches as the images are, and the matches with one image mirrored. The surest come first.
pub fn match_keypoints(fixed: &[&Keypoint], moving: &[&Keypoint]) -> [Vec<Correspondence>; 2] {
    /// This bounds the time: with more, only some keypoints of the smaller set are matched.
    const MOST_COMPARISONS: usize = 10_000_000;
    /// More than this many add time to the consensus, and no certainty.
    const MOST_MATCHES: usize = 400;
    /// Lowe's ratio test, on squared distances. It is lenient, since every motion is verified later.
    const LARGEST_RATIO: f32 = 0.85;
    let is_swapped = moving.len() < fixed.len();
    let (few, many) = if is_swapped { (moving, fixed) } else { (fixed, moving) };
    let parts: [Vec<Interleaved>; 4] =
        std::array::from_fn(|part| many.chunks(4).map(|four| interleave(four, part)).collect());
    let count = parts[0].len();
    let (mut matches, mut products) = ([Vec::new(), Vec::new()], vec![i32x4::ZERO; 4 * count]);
    for &query in few.iter().step_by(1 + few.len() * many.len() / MOST_COMPARISONS) {
        for (part, products) in products.chunks_exact_mut(count).enumerate() {
            multiply(&query.descriptor[part], &parts[part], products);
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|part| &products[part * count..][..count]);
        let similarities = |k: usize| [a[k] + b[k] + (c[k] + d[k]).abs(), a[k] - b[k] + (c[k] - d[k]).abs()];
        let mut highest = [i32x4::ZERO; 2];
        for [plain, mirrored] in (0..count).map(similarities) {
            highest = [highest[0].max(plain), highest[1].max(mirrored)];
        }
        // Each lane has a similarity that reaches the floor, so the best two are nearly always among those that do.
        let floors = highest.map(|lanes| (lanes.reduce_min() - 1).max(0));
        let mut nearest = floors.map(|floor| Nearest {
            keypoint: many[0],
            is_turned: false,
            similarity: floor,
            next_similarity: floor,
        });
        let floors = floors.map(i32x4::splat);
        for k in 0..count {
            let [plain, mirrored] = similarities(k);
            if (plain.simd_gt(floors[0]) | mirrored.simd_gt(floors[1])).any() {
                for (lane, keypoint) in many[4 * k..].iter().take(4).enumerate() {
                    nearest[0].meet(keypoint, plain.as_array()[lane], (c[k] + d[k]).as_array()[lane] < 0);
                    nearest[1].meet(keypoint, mirrored.as_array()[lane], (c[k] - d[k]).as_array()[lane] < 0);
                }
            }
        }
        for (nearest, mirrored) in
            nearest.iter().zip([false, true]).filter(|(one, _)| one.ratio() < LARGEST_RATIO)
        {
            let (from, to) = if is_swapped { (nearest.keypoint, query) } else { (query, nearest.keypoint) };
            // A descriptor is reflected top to bottom, which is a half turn from a pose's mirror.
            let turn = to.angle + if mirrored { from.angle } else { -from.angle };
            let degrees = turn.to_degrees() + if nearest.is_turned != mirrored { 180.0 } else { 0.0 };
            let pose = Pose { from: from.at, to: to.at, degrees, scale: to.step / from.step, mirrored };
            matches[usize::from(mirrored)]
                .push((f64::from(-nearest.ratio()), Correspondence { pose, uncertainty: to.step }));
        }
    }
    matches.map(|matches| best_first(matches).take(MOST_MATCHES).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::align::prepare::detect_keypoints;
    use crate::filters::blur;
    use crate::raster::Image;
    use crate::resampling::Level;

    const LAST: usize = 56;

    fn keypoints_of(pixel: impl Fn(&Image, usize, usize) -> f32) -> Vec<Keypoint> {
        let square = |pixel: &dyn Fn(usize, usize) -> f32| Image::from_fn(LAST + 1, LAST + 1, pixel);
        let scene = blur(&square(&|x, y| ((x * x * 7 + y * y * y + x * y) as f32).sin()), 1.5);
        detect_keypoints(&Level { image: square(&|x, y| pixel(&scene, x, y)), step: 1.0 }, usize::MAX)
    }

    /// Asserts that the matches to `moved` are many, and that each one's pose takes the origin to `origin`.
    fn assert_matches(moved: &[Keypoint], mirrored: bool, origin: [f64; 2]) {
        let plain = keypoints_of(Image::at);
        let matches = match_keypoints(&Vec::from_iter(&plain), &Vec::from_iter(moved));
        assert!(matches[usize::from(mirrored)].len() > 15);
        for found in &matches[usize::from(mirrored)] {
            assert!(distance(found.pose.matrix().apply([0.0; 2]), origin) < 3.0);
        }
    }

    #[test]
    fn interleaved_products_equal_the_plain_ones() {
        let keypoints = keypoints_of(Image::at);
        let (query, others) = (&keypoints[5].descriptor[2], Vec::from_iter(&keypoints[..3]));
        let mut fast = [i32x4::ZERO];
        multiply(query, &[interleave(&others, 2)], &mut fast);
        let plain = |k: usize| {
            query.iter().zip(others[k].descriptor[2]).map(|(&a, b)| i32::from(a) * i32::from(b)).sum()
        };
        assert_eq!(fast[0].to_array(), [plain(0), plain(1), plain(2), 0]);
    }

    #[test]
    fn matches_survive_a_quarter_turn_and_inverted_contrast() {
        assert_matches(
            &keypoints_of(|scene, x, y| 1.0 - 3.0 * scene.at(y, LAST - x)),
            false,
            [LAST as f64, 0.0],
        );
    }

    #[test]
    fn matches_survive_a_mirror() {
        assert_matches(&keypoints_of(|scene, x, y| scene.at(x, LAST - y)), true, [0.0, LAST as f64]);
    }
}
