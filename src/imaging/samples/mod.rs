//! The real images that come with the crate. `assets/README.md` credits them.

mod model;

use super::Image;
use model::{Indexed, Range};
use std::sync::LazyLock;

/// Two aligned images of one scene, with the same centre.
pub struct Sample {
    /// The first image.
    pub first: Image,
    /// The second.
    pub second: Image,
}

/// The images of a sample that `build.rs` has compressed. They are expanded once, when first needed.
macro_rules! images {
    ($name:literal) => {{
        static IMAGES: LazyLock<Vec<Image>> =
            LazyLock::new(|| decode(include_bytes!(concat!(env!("OUT_DIR"), "/", $name))));
        &IMAGES
    }};
}

/// Two infrared bands of a Landsat 7 scene.
pub fn landsat_bands() -> Sample {
    sample(images!("bands"), 1, 0)
}

/// One place seen by Landsat 5 in 2000 and in 2010.
pub fn landsat_dates() -> Sample {
    sample(images!("dates"), 0, 1)
}

/// One slice of a head in two kinds of MRI.
pub fn brain() -> Sample {
    sample(images!("brain"), 1, 0)
}

/// A photograph of an astronaut, twice.
pub fn portrait() -> Sample {
    sample(images!("portrait"), 0, 0)
}

fn sample(images: &[Image], first: usize, second: usize) -> Sample {
    Sample { first: images[first].clone(), second: images[second].clone() }
}

/// Each image is its width and height in two bytes each, the count of its grey levels, those levels, and then the
/// arithmetic coder's bytes.
fn decode(packed: &[u8]) -> Vec<Image> {
    let (mut bytes, mut images, mut guide) = (packed.iter().copied(), Vec::new(), None);
    while bytes.len() > 0 {
        let mut next =
            |count| bytes.by_ref().take(count).fold(0, |number, byte| number << 8 | u32::from(byte));
        let (width, height) = (next(2) as usize, next(2) as usize);
        let levels: Vec<f32> = (0..next(1)).map(|_| next(1) as f32).collect();
        let (mut range, mut number) = (Range::WHOLE, next(4));
        let mut image = Indexed { width, height, pixels: vec![0; width * height] };
        model::code(&mut image, guide.as_ref(), |_, _, probability| {
            let split = range.split(probability);
            let answer = number <= split;
            range.narrow(split, answer, |_| number = number << 8 | next(1));
            answer
        });
        images.push(Image::from_fn(width, height, |x, y| levels[usize::from(image.pixels[y * width + x])]));
        guide = Some(image);
    }
    images
}
