//! The real images that come with the crate. `assets/README.md` credits them.

use super::Image;

/// Two aligned images of one scene, with the same centre.
pub struct Sample {
    /// The first image.
    pub first: Image,
    /// The second.
    pub second: Image,
}

/// Two infrared bands of a Landsat 7 scene.
pub fn landsat_bands() -> Sample {
    Sample {
        first: grey_map(include_bytes!("../../assets/landsat7-band5.pgm"), 256, 256),
        second: grey_map(include_bytes!("../../assets/landsat7-band7.pgm"), 348, 352),
    }
}

/// One place seen by Landsat 5 in 2000 and in 2010.
pub fn landsat_dates() -> Sample {
    Sample {
        first: grey_map(include_bytes!("../../assets/landsat5-2000.pgm"), 101, 101),
        second: grey_map(include_bytes!("../../assets/landsat5-2010.pgm"), 101, 101),
    }
}

/// One slice of a head in two kinds of MRI.
pub fn brain() -> Sample {
    Sample {
        first: grey_map(include_bytes!("../../assets/brain-t1.pgm"), 131, 131),
        second: grey_map(include_bytes!("../../assets/brain-pd.pgm"), 221, 257),
    }
}

/// A photograph of an astronaut, twice.
pub fn portrait() -> Sample {
    let image = grey_map(include_bytes!("../../assets/portrait.pgm"), 130, 130);
    Sample { first: image.clone(), second: image }
}

/// The pixels of a binary PGM file, which are its last bytes.
fn grey_map(file: &[u8], width: usize, height: usize) -> Image {
    let pixels = &file[file.len() - width * height..];
    Image::from_fn(width, height, |x, y| f32::from(pixels[y * width + x]))
}
