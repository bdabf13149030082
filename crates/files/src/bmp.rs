//! BMP, by `zune-bmp`.

use crate::error::OrDamaged;
use crate::image::checked_layout;
use crate::input::Reader;
use crate::samples::Allocator;
use crate::{Image, Result, SampleType};
use zune_bmp::BmpDecoder;
use zune_bmp::zune_core::options::DecoderOptions;

pub fn read(reader: &mut Reader, allocator: Allocator) -> Result<Image> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = BmpDecoder::new_with_options(reader.from(0)?, options);
    decoder.decode_headers().or_damaged()?;
    let (width, height) = decoder.dimensions().or_damaged()?;
    let layout = checked_layout(width, height, decoder.colorspace().or_damaged()?.num_components())?;
    let mut image = Image::zeros(layout, SampleType::Uint8, allocator)?;
    let pixels = decoder.decode().or_damaged()?;
    image.samples.write_bytes(0, pixels.get(..layout.row_length() * height).or_damaged()?);
    image.without_spare_channels()
}
