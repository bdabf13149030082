//! The photograph that comes with the crate, and some strokes on it. `assets/README.md` credits it.

use super::paint::Stroke;
use crate::imaging::Layout;
use std::f32::consts::PI;
use std::ops::Range;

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

/// Strokes on the table, on the saucer and inside the cup. They are so short that colour must do the rest.
pub fn strokes() -> Vec<Stroke> {
    vec![
        arc(0, [480.0, 330.0], [420.0, 400.0], 320..405),
        arc(1, [480.0, 350.0], [270.0, 240.0], 100..200),
        arc(2, [485.0, 200.0], [170.0, 120.0], 225..315),
    ]
}

/// A part of an ellipse, between two angles in degrees.
fn arc(label: u8, [x, y]: [f64; 2], [across, down]: [f64; 2], angles: Range<u16>) -> Stroke {
    let point = |angle: u16| {
        let (sin, cos) = f64::from(angle).to_radians().sin_cos();
        [(x + across * cos).round(), (y + down * sin).round()]
    };
    Stroke { label, radius: 7.0, points: angles.step_by(10).flat_map(point).collect() }
}
