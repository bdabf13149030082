//! The real images that come with the crate. `assets/README.md` credits them.

use super::{Image, Layout, RasterBuffer};
use std::io::Cursor;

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
        first: grey(include_bytes!("../../assets/landsat7-band5.png")),
        second: grey(include_bytes!("../../assets/landsat7-band7.png")),
    }
}

/// One place seen by Landsat 5 in 2000 and in 2010.
pub fn landsat_dates() -> Sample {
    Sample {
        first: grey(include_bytes!("../../assets/landsat5-2000.png")),
        second: grey(include_bytes!("../../assets/landsat5-2010.png")),
    }
}

/// One slice of a head in two kinds of MRI.
pub fn brain() -> Sample {
    Sample {
        first: grey(include_bytes!("../../assets/brain-t1.png")),
        second: grey(include_bytes!("../../assets/brain-pd.png")),
    }
}

/// A photograph of an astronaut, twice.
pub fn portrait() -> Sample {
    let image = grey(include_bytes!("../../assets/portrait.png"));
    Sample { first: image.clone(), second: image }
}

/// A colour photograph of a cup of coffee.
pub fn coffee() -> RasterBuffer {
    decode(include_bytes!("../../assets/coffee.png"))
}

fn grey(file: &[u8]) -> Image {
    let RasterBuffer { layout, samples } = decode(file);
    Image::new(layout.width, layout.height, samples).expect("the sample is grey")
}

/// The pixels of an 8-bit PNG file.
fn decode(file: &[u8]) -> RasterBuffer {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().expect("the sample is a PNG file");
    let mut bytes = vec![0; reader.output_buffer_size().expect("the sample is small")];
    let png::OutputInfo { width, height, color_type, .. } =
        reader.next_frame(&mut bytes).expect("the sample is whole");
    RasterBuffer {
        layout: Layout { width: width as usize, height: height as usize, channels: color_type.samples() },
        samples: bytes.into_iter().map(f32::from).collect(),
    }
}
