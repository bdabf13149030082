//! What a file holds besides its pixels.

use crate::{Axes, Calibration, Format, ItkFrame, SampleType};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

/// What a file held besides its pixels. Resampling passes it on, and saving writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    /// It is TIFF if the image came from one, and is then saved as one.
    pub format: Option<Format>,
    /// The number type to save floats in, if they fit.
    pub sample_type: Option<SampleType>,
    /// The bits of a sample in the file, if they do not fill whole bytes.
    pub stored_bits: Option<u32>,
    /// Set if a TIFF shows its least value as white.
    pub white_is_zero: Option<WhiteIsZero>,
    /// The value that stands for NaN in the file.
    pub no_data: Option<f64>,
    /// Whether the last channel was added only to mark where there is no data.
    #[serde(skip_serializing_if = "Not::not")]
    pub added_alpha: bool,
    /// An ICC colour profile.
    pub profile: Option<ByteBuf>,
    /// A PNG's other statements of its colour space, by the name of their chunk.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub colour_chunks: BTreeMap<String, ByteBuf>,
    /// The red, green and blue of each entry of the file's colour table.
    pub palette: Option<ByteBuf>,
    /// The opacity of that table's first entries. The others are opaque.
    pub palette_alpha: Option<ByteBuf>,
    /// Whether a TIFF's first three bands are red, green and blue.
    pub is_rgb: Option<bool>,
    /// GDAL's XML, with each band's name, scale and offset.
    pub band_notes: Option<String>,
    /// Which of its file's [`Series`](crate::Series) the page is in, if the file has several.
    pub series: Option<usize>,
    /// How the pages of that series are ordered.
    pub axes: Option<Axes>,
    /// ImageJ's other properties, such as `finterval`, the time between frames.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub image_j: BTreeMap<String, String>,
    /// The XML of an OME-TIFF, with the names of its channels and much else. It can be long, so pages share it.
    pub ome: Option<Arc<str>>,
    /// Where the pixels lie in the world.
    #[serde(rename = "placement")]
    pub calibration: Option<Calibration>,
    /// Where ITK puts the pixels when it reads the file, unless that is at their own column and row.
    pub itk_frame: Option<ItkFrame>,
}

/// What was done with the values of a TIFF that shows its least value as white. Either way it is saved as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WhiteIsZero {
    /// They are measurements, and the flag is only for display.
    Kept,
    /// They are amounts of ink, as in a scan, and were turned into brightness.
    Inverted,
}

impl Metadata {
    /// What still holds once the bands have been mixed or rearranged.
    pub(crate) fn without_bands(&self) -> Self {
        let (palette, palette_alpha, is_rgb, band_notes, ome) = Default::default();
        Self { palette, palette_alpha, is_rgb, band_notes, ome, added_alpha: false, ..self.clone() }
    }
}
