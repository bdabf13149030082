//! Saves an image, or a list of them, without loss and with all that its file held.

use crate::stored::{Destination, to_stored};
use crate::tiff::{SeriesPlan, TiffWriter};
use crate::{Contents, Error, Format, Image, Result, SampleType, Shape, Sink, png, usual_alpha};

/// Writes a PNG, if that can hold the image and it did not come from a TIFF, and otherwise a TIFF. Gives which.
///
/// Floats that came from a file of whole numbers, as [`warp`](crate::warp) gives them, are rounded to that file's type.
pub fn write_image(image: &Image, sink: &mut dyn Sink) -> Result<Format> {
    let (sample_type, channels) = (image.stored_type(), image.layout.channels);
    let has_png_channels = channels <= 4 && image.alpha == usual_alpha(channels);
    if matches!(sample_type, SampleType::Uint8 | SampleType::Uint16)
        && has_png_channels
        && image.metadata.format != Some(Format::Tiff)
    {
        png::write(&to_stored(image, sample_type, Destination::Png)?, sink)?;
        return Ok(Format::Png);
    }
    write_page(image, sample_type, sink).and(Ok(Format::Tiff))
}

fn write_page(image: &Image, sample_type: SampleType, sink: &mut dyn Sink) -> Result<()> {
    let stored = to_stored(image, sample_type, Destination::Tiff)?;
    let shape = Shape { size: stored.size(), bands: stored.layout.channels, sample_type };
    TiffWriter::new(&[SeriesPlan { page_count: 1, shape, metadata: stored.metadata.clone() }], sink)?
        .push(&stored)
}

/// Writes one TIFF with a page for each image. Fails unless those of a series have one size and one count of bands.
pub fn write_images(pages: &[Image], sink: &mut dyn Sink) -> Result<()> {
    match pages {
        [] => return Err(Error::invalid("image", "an empty list", "a list of at least one image")),
        [only] => return write_page(only, only.stored_type(), sink),
        _ => {}
    }
    let contents =
        Contents::of_pages(pages.iter().map(|page| (page.metadata.series, page.metadata.axes.as_ref())));
    let mut plans = Vec::new();
    for series in &contents.series {
        let first = &pages[series.pages.start];
        let mut shape = Shape::of(first);
        for (index, own) in series.pages.clone().skip(1).map(|index| (index, Shape::of(&pages[index]))) {
            if (own.size, own.bands) != (shape.size, shape.bands) {
                return Err(Error::invalid(
                    format!("image[{index}]"),
                    own.in_words(),
                    format!("like the first: {}", shape.in_words()),
                ));
            }
            shape = shape.holding(own);
        }
        plans.push(SeriesPlan { page_count: series.pages.len(), shape, metadata: first.metadata.clone() });
    }
    let mut writer = TiffWriter::new(&plans, sink)?;
    pages.iter().enumerate().try_for_each(|(index, page)| {
        writer.push(&as_page_of(&plans[contents.series_of(index)], page.clone())?)
    })
}

/// A page as it is stored in a stack, where the first page's tags say what the values of all mean.
pub(crate) fn as_page_of(plan: &SeriesPlan, mut page: Image) -> Result<Image> {
    page.metadata.white_is_zero = plan.metadata.white_is_zero;
    page.metadata.no_data = plan.metadata.no_data;
    to_stored(&page, plan.shape.sample_type, Destination::Stack)
}
