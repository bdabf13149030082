//! A stack's axes and units, which ImageJ, OME and tifffile each keep in the first page's description.

mod edits;
mod image_j;
mod ome;
mod ome_update;
mod shaped;

use super::directory::Directory;
use super::plan::SeriesPlan;
use super::tags::tag;
use crate::series::TIME;
use crate::{Axes, Series, WhiteIsZero};
use std::collections::BTreeMap;

/// What a description says.
#[derive(Default)]
pub struct Description {
    /// Only OME gives several, and their pages.
    pub series: Vec<Series>,
    /// From OME: for each page of the series in turn, its index among the file's pages.
    pub order: Vec<usize>,
    /// The count of pages that it states for this file.
    pub page_count: Option<usize>,
    pub is_image_j: bool,
    pub image_j: BTreeMap<String, String>,
    pub ome: Option<String>,
}

impl Description {
    /// `numbers` has the place of each page in the file's chain of directories, and `name` is the file's.
    pub fn read(first: &Directory, numbers: &[Option<usize>], name: &str) -> Self {
        let text = first.text(tag::DESCRIPTION);
        let [width, height, bands] =
            [tag::WIDTH, tag::HEIGHT, tag::SAMPLES_PER_PIXEL].map(|tag| first.count(tag).unwrap_or(1).max(1));
        let found = match text.trim_start().as_bytes() {
            [b'I', ..] => image_j::read(&text),
            [b'{', ..] => shaped::read(&text, width.saturating_mul(height).saturating_mul(bands)),
            _ => ome::read(&text, numbers, bands, name),
        };
        found.unwrap_or_default()
    }
}

/// The description of a file that is being written, and whether it marks the values as measurements.
///
/// An OME-TIFF keeps its own. Others are in ImageJ's form where that can state their order, and else in tifffile's.
/// `unit` is a unit of length that TIFF itself has no number for.
pub fn write(plans: &[SeriesPlan], unit: Option<&str>) -> Option<(String, bool)> {
    let count = plans.iter().map(|plan| plan.page_count).sum();
    let SeriesPlan { metadata, shape, .. } = &plans[0];
    let is_ink = metadata.white_is_zero == Some(WhiteIsZero::Inverted);
    if let Some(xml) = metadata.ome.as_deref().and_then(|xml| ome_update::updated(xml, plans)) {
        return Some((xml, true));
    }
    let needs_image_j = metadata.white_is_zero == Some(WhiteIsZero::Kept) && !shape.sample_type.is_float();
    if count == 1 && unit.is_none() && metadata.image_j.is_empty() && !needs_image_j {
        return None;
    }
    let axes = if plans.len() == 1 { plans[0].axes() } else { Axes::new([(TIME, count)]) };
    match image_j::write(&axes, unit, &metadata.image_j).filter(|_| matches!(shape.bands, 1 | 3) && !is_ink) {
        Some(text) => Some((text, true)),
        None => Some((shaped::write(&axes, shape, unit), false)),
    }
}
