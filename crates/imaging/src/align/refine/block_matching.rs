//! Block matching: correlates a block of the fixed image with the moving image at every nearby shift.

use crate::align::prepare::Edges;
use crate::filters::box_sums;
use crate::raster::{combine, four};
use wide::{f32x4, i16x8, i32x4};

/// The side of a block, in pixels of its level.
pub const BLOCK_SIDE: usize = 8;
/// The longest shift that is tried along each axis, in the same pixels.
pub const SEARCH_RADIUS: usize = 4;
/// The count of shifts along each axis.
pub const SHIFTS: usize = 2 * SEARCH_RADIUS + 1;
/// The whole number that stands for a direction of length 1. A block's products then fit in 32 bits.
const UNIT: f32 = 2048.0;

/// A number for each shift. Each row is padded to three vectors.
pub type ByShift = [[f32; 12]; SHIFTS];

/// The moving image's edges, resampled onto a rectangle of a level of the fixed image.
pub struct WarpedEdges {
    pub edges: Edges,
    /// The two parts of each direction side by side, as whole numbers.
    packed: Vec<i16>,
    /// One over the length of the block that starts at each pixel, once its mean is taken off.
    scales: Vec<f32>,
}

/// Added to a block's squared length, so that a block whose directions hardly vary correlates with nothing.
const FLAT_ENERGY: f32 = 0.3;

impl WarpedEdges {
    pub fn new(edges: Edges) -> Self {
        let ([re, im], width) = (&edges.directions, edges.width);
        let mut packed = vec![0; 2 * re.len()];
        for (k, lanes) in packed.chunks_exact_mut(8).enumerate() {
            lanes.copy_from_slice(pack(four(re, 4 * k), four(im, 4 * k)).as_array());
        }
        let sums = |plane| box_sums(plane, width, BLOCK_SIDE);
        let square = |re: f32, im: f32| re * re + im * im;
        let means = combine(&sums(re.clone()), &sums(im.clone()), square);
        let scales = combine(&sums(combine(re, im, square)), &means, |total, mean| {
            1.0 / (total - mean / (BLOCK_SIDE * BLOCK_SIDE) as f32 + FLAT_ENERGY).sqrt()
        });
        Self { edges, packed, scales }
    }
}

#[inline]
fn pack(re: f32x4, im: f32x4) -> i16x8 {
    let [re, im] = [re, im].map(|part| (part * UNIT).fast_trunc_int());
    bytemuck::cast((re & i32x4::splat(0xffff)) | (im << 16))
}

/// The 64 numbers of the block whose first pixel is (x, y).
#[inline]
fn block_of(plane: &[f32], width: usize, [x, y]: [usize; 2]) -> [f32x4; 16] {
    std::array::from_fn(|k| four(plane, (y + k / 2) * width + x + k % 2 * 4))
}

fn mean(block: &[f32x4; 16]) -> f32 {
    block.iter().fold(f32x4::ZERO, |sum, lanes| sum + *lanes).reduce_add() / 64.0
}

/// The mean gradient on a block, unless a third of it has no data.
pub fn block_contrast(edges: &Edges, corner: [usize; 2]) -> Option<f32> {
    const LEAST_KNOWN: f32 = 0.67;
    let (mut sum, mut count) = (f32x4::ZERO, f32x4::ZERO);
    for strengths in &block_of(&edges.strength, edges.width, corner) {
        let has_data = !strengths.is_nan();
        (sum, count) = (sum + (has_data & *strengths), count + (has_data & f32x4::ONE));
    }
    let count = count.reduce_add();
    (count > LEAST_KNOWN * (BLOCK_SIDE * BLOCK_SIDE) as f32).then(|| sum.reduce_add() / count)
}

/// The correlations of the block of `fixed` that starts at `corner` with `target` around `target_corner`,
/// and its correlation with itself.
pub fn correlate_block(
    fixed: &Edges,
    corner: [usize; 2],
    target: &WarpedEdges,
    target_corner: [usize; 2],
) -> (ByShift, f32) {
    let mut parts = [
        block_of(&fixed.directions[0], fixed.width, corner),
        block_of(&fixed.directions[1], fixed.width, corner),
    ];
    for part in &mut parts {
        let mean = f32x4::splat(mean(part));
        part.iter_mut().for_each(|lanes| *lanes -= mean);
    }
    let [re, im] = &parts;
    let length = (64.0 * mean(&std::array::from_fn(|k| re[k] * re[k] + im[k] * im[k])) + FLAT_ENERGY).sqrt();
    let template: [i16x8; 16] = std::array::from_fn(|k| pack(re[k], im[k]));

    let width = target.edges.width;
    let first = (target_corner[1] - SEARCH_RADIUS) * width + target_corner[0] - SEARCH_RADIUS;
    let mut window = [[0; 2 * (BLOCK_SIDE + 2 * SEARCH_RADIUS)]; BLOCK_SIDE + 2 * SEARCH_RADIUS];
    for (y, row) in window.iter_mut().enumerate() {
        row.copy_from_slice(
            &target.packed[2 * (first + y * width)..][..2 * (BLOCK_SIDE + 2 * SEARCH_RADIUS)],
        );
    }
    let mut correlations = [[0.0; 12]; SHIFTS];
    for (dy, row) in correlations.iter_mut().enumerate() {
        // A whole row of shifts at once shares the loads.
        let mut sums = [i32x4::ZERO; 12];
        for (halves, line) in template.chunks_exact(2).zip(&window[dy..]) {
            let seen = |x: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&line[2 * x..][..8]));
            for (dx, sum) in sums[..SHIFTS].iter_mut().enumerate() {
                *sum += halves[0].dot(seen(dx)) + halves[1].dot(seen(dx + 4));
            }
        }
        for (k, lanes) in row.chunks_exact_mut(4).enumerate() {
            let [a, b, c, d] = i32x4::transpose([0, 1, 2, 3].map(|lane| sums[4 * k + lane]));
            let scales = four(&target.scales, first + dy * width + 4 * k);
            let found = (a + b + c + d).round_float() * scales * (1.0 / (length * UNIT * UNIT));
            lanes.copy_from_slice(found.as_array());
        }
    }
    (correlations, 1.0 - FLAT_ENERGY / (length * length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Image;

    /// The directions of a block, less their mean, and their regularized length.
    fn centred(edges: &Edges, [x, y]: [usize; 2]) -> (Vec<f32>, f32) {
        let part = |plane: &Vec<f32>| {
            let values: Vec<f32> = (0..64).map(|k| plane[(y + k / 8) * edges.width + x + k % 8]).collect();
            let mean = values.iter().sum::<f32>() / 64.0;
            values.into_iter().map(move |value| value - mean)
        };
        let values: Vec<f32> = edges.directions.iter().flat_map(part).collect();
        let energy: f32 = values.iter().map(|value| value * value).sum();
        (values, (energy + FLAT_ENERGY).sqrt())
    }

    #[test]
    fn the_whole_number_kernel_gives_the_plain_normalized_correlation() {
        let edges = |seed: usize| {
            Edges::new(&Image::from_fn(28, 28, |x, y| ((seed + x * x + 3 * y * y) as f32).sin()))
        };
        let (fixed, moving) = (edges(0), WarpedEdges::new(edges(1)));
        let (fast, _) = correlate_block(&fixed, [9, 7], &moving, [8, 6]);
        let (block, length) = centred(&fixed, [9, 7]);
        for (dx, dy) in (0..SHIFTS * SHIFTS).map(|k| (k % SHIFTS, k / SHIFTS)) {
            let (other, other_length) =
                centred(&moving.edges, [8 + dx - SEARCH_RADIUS, 6 + dy - SEARCH_RADIUS]);
            let plain = block.iter().zip(other).map(|(a, b)| a * b).sum::<f32>() / (length * other_length);
            assert!((fast[dy][dx] - plain).abs() < 3e-3, "{} and {plain}", fast[dy][dx]);
        }
    }
}
