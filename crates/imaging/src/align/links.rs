//! Pairs the keypoints of two images by their descriptions.

use super::keypoints::{Keypoint, UNIT};
use super::plane::best_first;
use crate::geometry::{Pose, distance};
use wide::{i16x8, i32x4};

/// A keypoint of each image that look alike.
#[derive(Clone, Copy)]
pub struct Link {
    /// The motion that takes one to the other.
    pub pose: Pose,
    /// How far off `pose.to` may be, in pixels.
    pub uncertainty: f64,
}

/// One part of the descriptions of four keypoints. Each vector holds the same two numbers of all four.
type Four = [i16x8; 8];

fn interleave(keypoints: &[&Keypoint], part: usize) -> Four {
    let number =
        |lane: usize, index: usize| keypoints.get(lane).map_or(0, |one| one.description[part][index]);
    std::array::from_fn(|k| i16x8::from(std::array::from_fn(|lane| number(lane / 2, 2 * k + lane % 2))))
}

/// Sets `products` to the dot products of one part of a description with that of all `others`.
///
/// One part fits in the processor's registers, so this is twice as fast as taking the four together.
#[inline(never)]
fn multiply(own: &[i16; 16], others: &[Four], products: &mut [i32x4]) {
    let own: Four = bytemuck::cast::<_, [i32; 8]>(*own).map(|two| bytemuck::cast(i32x4::splat(two)));
    for (product, four) in products.iter_mut().zip(others) {
        *product = (0..8).fold(i32x4::ZERO, |sum, k| sum + own[k].dot(four[k]));
    }
}

/// The best likeness that one keypoint has met, and the best at any other place.
#[derive(Clone, Copy)]
struct Nearest<'a> {
    keypoint: &'a Keypoint,
    is_turned: bool,
    likeness: i32,
    next_likeness: i32,
}

impl<'a> Nearest<'a> {
    #[inline]
    fn meet(&mut self, keypoint: &'a Keypoint, likeness: i32, is_turned: bool) {
        if likeness <= self.next_likeness {
            return;
        }
        // The same blob at a neighbouring level is no rival.
        if distance(keypoint.at, self.keypoint.at) > 2.0 * keypoint.step.max(self.keypoint.step) {
            self.next_likeness = likeness.min(self.likeness);
        }
        if likeness > self.likeness {
            *self = Self { keypoint, is_turned, likeness, ..*self };
        }
    }

    /// The ratio of the squared distances to the nearest description and to the next.
    fn ratio(&self) -> f32 {
        /// Added to both, so that two perfect twins are a tie.
        const TIE: f32 = 0.01;
        let apart = |likeness: i32| 1.0 - likeness as f32 / UNIT + TIE;
        apart(self.likeness) / apart(self.next_likeness)
    }
}

/// Links each keypoint of the smaller set to its best likeness, unless another place is nearly as like.
///
/// Gives the links as the images are, and the links with one image mirrored. The surest come first.
pub fn link(fixed: &[&Keypoint], moving: &[&Keypoint]) -> [Vec<Link>; 2] {
    /// This bounds the time: with more, only some keypoints of the smaller set are linked.
    const MOST_COMPARISONS: usize = 10_000_000;
    const MOST_LINKS: usize = 400;
    const CLEAR_RATIO: f32 = 0.85;
    let is_swapped = moving.len() < fixed.len();
    let (few, many) = if is_swapped { (moving, fixed) } else { (fixed, moving) };
    let parts: [Vec<Four>; 4] =
        std::array::from_fn(|part| many.chunks(4).map(|four| interleave(four, part)).collect());
    let count = parts[0].len();
    let (mut links, mut products) = ([Vec::new(), Vec::new()], vec![i32x4::ZERO; 4 * count]);
    for &query in few.iter().step_by(1 + few.len() * many.len() / MOST_COMPARISONS) {
        for (part, products) in products.chunks_exact_mut(count).enumerate() {
            multiply(&query.description[part], &parts[part], products);
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|part| &products[part * count..][..count]);
        let likenesses = |k: usize| [a[k] + b[k] + (c[k] + d[k]).abs(), a[k] - b[k] + (c[k] - d[k]).abs()];
        let mut highest = [i32x4::ZERO; 2];
        for [plain, mirrored] in (0..count).map(likenesses) {
            highest = [highest[0].max(plain), highest[1].max(mirrored)];
        }
        // Each lane has a likeness that reaches the floor, so the best two are nearly always among those that do.
        let floors = highest.map(|lanes| (lanes.reduce_min() - 1).max(0));
        let mut nearest = floors.map(|floor| Nearest {
            keypoint: many[0],
            is_turned: false,
            likeness: floor,
            next_likeness: floor,
        });
        let floors = floors.map(i32x4::splat);
        for k in 0..count {
            let [plain, mirrored] = likenesses(k);
            if (plain.simd_gt(floors[0]) | mirrored.simd_gt(floors[1])).any() {
                for (lane, keypoint) in many[4 * k..].iter().take(4).enumerate() {
                    nearest[0].meet(keypoint, plain.as_array()[lane], (c[k] + d[k]).as_array()[lane] < 0);
                    nearest[1].meet(keypoint, mirrored.as_array()[lane], (c[k] - d[k]).as_array()[lane] < 0);
                }
            }
        }
        for (nearest, mirrored) in
            nearest.iter().zip([false, true]).filter(|(one, _)| one.ratio() < CLEAR_RATIO)
        {
            let (from, to) = if is_swapped { (nearest.keypoint, query) } else { (query, nearest.keypoint) };
            // A description is reflected top to bottom, which is a half turn from a pose's mirror.
            let turn = to.angle + if mirrored { from.angle } else { -from.angle };
            let degrees = turn.to_degrees() + if nearest.is_turned != mirrored { 180.0 } else { 0.0 };
            let pose = Pose { from: from.at, to: to.at, degrees, scale: to.step / from.step, mirrored };
            links[usize::from(mirrored)]
                .push((f64::from(-nearest.ratio()), Link { pose, uncertainty: to.step }));
        }
    }
    links.map(|links| best_first(links).take(MOST_LINKS).collect())
}

#[cfg(test)]
mod tests {
    use super::super::keypoints::detect;
    use super::*;
    use crate::filters::blur;
    use crate::raster::Image;
    use crate::resampling::Level;

    const LAST: usize = 56;

    fn keypoints_of(shade: impl Fn(&Image, usize, usize) -> f32) -> Vec<Keypoint> {
        let square = |shade: &dyn Fn(usize, usize) -> f32| Image::from_fn(LAST + 1, LAST + 1, shade);
        let scene = blur(&square(&|x, y| ((x * x * 7 + y * y * y + x * y) as f32).sin()), 1.5);
        detect(&Level { image: square(&|x, y| shade(&scene, x, y)), step: 1.0 }, usize::MAX)
    }

    /// Asserts that the links to `moved` are many, and that each one's own pose takes the origin to `origin`.
    fn assert_links(moved: &[Keypoint], mirrored: bool, origin: [f64; 2]) {
        let plain = keypoints_of(Image::at);
        let links = link(&Vec::from_iter(&plain), &Vec::from_iter(moved));
        assert!(links[usize::from(mirrored)].len() > 15);
        for link in &links[usize::from(mirrored)] {
            assert!(distance(link.pose.matrix().apply([0.0; 2]), origin) < 3.0);
        }
    }

    #[test]
    fn links_survive_a_quarter_turn_and_inverted_contrast() {
        assert_links(
            &keypoints_of(|scene, x, y| 1.0 - 3.0 * scene.at(y, LAST - x)),
            false,
            [LAST as f64, 0.0],
        );
    }

    #[test]
    fn links_survive_a_mirror() {
        assert_links(&keypoints_of(|scene, x, y| scene.at(x, LAST - y)), true, [0.0, LAST as f64]);
    }
}
