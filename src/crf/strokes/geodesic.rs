//! How near each pixel is to each label's strokes, along paths that avoid edges (Bai and Sapiro 2007).

use super::photo::Photo;

/// What a step costs in a flat region. Contrast adds to that, and adds 1 on average.
const STEP_COST: f32 = 0.02;
/// Each round scans the image down and up. A path needs one more for each time that it turns back.
const ROUNDS: usize = 3;
/// The neighbours that come before a pixel in a scan, as (columns, rows) back, with their distances.
const BEFORE: [(isize, isize, f32); 4] =
    [(1, 0, 1.0), (1, 1, std::f32::consts::SQRT_2), (0, 1, 1.0), (-1, 1, std::f32::consts::SQRT_2)];

/// For each pixel and each of `k` labels, the distance to its strokes as a share of the two least distances.
/// It is 0 on the label's strokes, ½ midway to another's, and at most 1.
pub fn remoteness(photo: &Photo, painted: &[u8], k: usize) -> Vec<f32> {
    let start = |&label: &u8| (0..k).map(move |own| if own == usize::from(label) { 0.0 } else { f32::MAX });
    let (mut distances, steps): (Vec<f32>, _) = (painted.iter().flat_map(start).collect(), steps(photo));
    for _ in 0..ROUNDS {
        let mut relax = |to: u32, from: u32, cost: f32| {
            let (to, from) = (to as usize * k, from as usize * k);
            (0..k).for_each(|label| {
                distances[to + label] = distances[to + label].min(distances[from + label] + cost)
            });
        };
        steps.iter().for_each(|&(earlier, later, cost)| relax(later, earlier, cost));
        steps.iter().rev().for_each(|&(earlier, later, cost)| relax(earlier, later, cost));
    }
    for distances in distances.chunks_mut(k) {
        let least_two =
            |[first, second]: [f32; 2], &next: &f32| [first.min(next), second.min(first.max(next))];
        let [first, second] = distances.iter().fold([f32::MAX; 2], least_two);
        distances.iter_mut().for_each(|distance| *distance = (*distance / (first + second)).min(1.0));
    }
    distances
}

/// Every step between neighbours with its cost, in the order of the later pixel.
fn steps(photo: &Photo) -> Vec<(u32, u32, f32)> {
    let mut steps = Vec::with_capacity(BEFORE.len() * photo.colours.len());
    for pixel in 0..photo.colours.len() {
        for (left, up, length) in BEFORE {
            let column =
                (pixel % photo.width).checked_add_signed(-left).filter(|&column| column < photo.width);
            if let (Some(column), Some(row)) = (column, (pixel / photo.width).checked_add_signed(-up)) {
                let earlier = row * photo.width + column;
                steps.push((
                    earlier as u32,
                    pixel as u32,
                    photo.contrast(earlier, pixel) + STEP_COST * length,
                ));
            }
        }
    }
    steps
}
