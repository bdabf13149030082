//! Paints out scattered clouds. Their rims are the strongest edges of an image, and at a coarse level the only ones.

use super::intensity::normalize;
use crate::filters::{inpaint, smooth};
use crate::raster::{Image, combine};
use std::ops::Range;

/// A normalized intensity over this is cloud.
const BRIGHT: f32 = 0.85;
/// A pixel with this share of cloud around it may be mixed with some.
const NEAR_CLOUD: f32 = 0.03;
/// The share of the image that clouds may cover. Less does no harm, and more is a white background.
const COVER: Range<f64> = 0.1..0.6;
/// The share of the image that their rims must take. Scattered clouds have long rims, and a bright sky has not.
const LEAST_RIM: f64 = 0.08;

/// A normalized image with its clouds painted out, or `None` if it has no scattered ones.
pub fn remove_clouds(image: &Image) -> Option<Image> {
    let share_over = |plane: &[f32], least: f32| {
        plane.iter().filter(|&&value| value > least).count() as f64 / plane.len() as f64
    };
    let clouds: Vec<f32> = image.data().iter().map(|&pixel| f32::from(pixel > BRIGHT)).collect();
    let (cover, nearness) = (share_over(&clouds, 0.0), smooth(clouds, image.width(), &[1, 1]));
    if !COVER.contains(&cover) || share_over(&nearness, NEAR_CLOUD) < cover + LEAST_RIM {
        return None;
    }
    let mut clear =
        image.with_data(combine(
            image.data(),
            &nearness,
            |pixel, near| if near > NEAR_CLOUD { f32::NAN } else { pixel },
        ));
    normalize(&mut clear)?;
    // Once the holes are filled, a tile that a cloud touches still counts.
    inpaint(&mut clear);
    Some(clear)
}
