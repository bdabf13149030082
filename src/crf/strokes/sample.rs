//! The strokes that come with the sample photograph, [`coffee`](crate::imaging::samples::coffee).

use super::paint::Stroke;
use std::ops::Range;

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
