//! The photograph that comes with the crate, and some strokes on it. `assets/README.md` credits it.

use super::paint::Stroke;
use crate::imaging::Layout;
use std::f32::consts::PI;

pub const LAYOUT: Layout = Layout { width: 384, height: 256, channels: 3 };
/// The planes Y, Cb and Cr, as rounded cosine coefficients of 8 × 8 blocks, which take a tenth of the
/// download that pixels would. Each plane has all its blocks' first coefficients, then their second, and so on.
const COEFFICIENTS: &[u8] = include_bytes!("../../../assets/coffee.dct");

/// The samples of the photograph, from 0 to 255.
pub fn photograph() -> Vec<f32> {
    let Layout { width, height, .. } = LAYOUT;
    let mut planes = COEFFICIENTS.chunks(width * height).map(decode);
    let [luma, blue, red] = [(); 3].map(|()| planes.next().unwrap_or_default());
    let rgb =
        |((y, cb), cr): ((f32, f32), f32)| [y + 1.402 * cr, y - 0.344 * cb - 0.714 * cr, y + 1.772 * cb];
    luma.into_iter()
        .zip(blue)
        .zip(red)
        .flat_map(rgb)
        .map(|value| (128.0 + value).clamp(0.0, 255.0).round())
        .collect()
}

fn decode(coefficients: &[u8]) -> Vec<f32> {
    let (width, mut plane) = (LAYOUT.width, vec![0.0; coefficients.len()]);
    let cosines = |frequency: usize| -> [f32; 8] {
        let norm = if frequency == 0 { 0.125_f32.sqrt() } else { 0.5 };
        std::array::from_fn(|at| norm * (PI * (at as f32 + 0.5) * frequency as f32 / 8.0).cos())
    };
    for (index, of_blocks) in coefficients.chunks(coefficients.len() / 64).enumerate() {
        let (across, down, step) =
            (cosines(index % 8), cosines(index / 8), (12 + 6 * (index % 8 + index / 8)) as f32);
        for (block, &byte) in of_blocks.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
            let corner = block / (width / 8) * 8 * width + block % (width / 8) * 8;
            for at in 0..64 {
                plane[corner + at / 8 * width + at % 8] +=
                    f32::from(byte as i8) * step * down[at / 8] * across[at % 8];
            }
        }
    }
    plane
}

/// Strokes on the table, on the saucer and the cup, and on the coffee.
pub fn strokes() -> Vec<Stroke> {
    let stroke = |label, points: &[f64]| Stroke { label, radius: 8.0, points: points.to_vec() };
    vec![
        stroke(0, &[60.0, 50.0, 70.0, 250.0, 80.0, 480.0, 200.0, 620.0]),
        stroke(0, &[760.0, 60.0, 900.0, 250.0, 880.0, 480.0, 760.0, 630.0]),
        stroke(1, &[330.0, 110.0, 210.0, 300.0, 290.0, 520.0, 480.0, 590.0, 640.0, 480.0, 750.0, 330.0]),
        stroke(1, &[340.0, 150.0, 480.0, 80.0, 630.0, 150.0]),
        stroke(2, &[400.0, 245.0, 480.0, 270.0, 560.0, 240.0]),
    ]
}
