//! Brings OME-XML up to date.

use super::edits::Edits;
use super::ome::{all_pixels, axes_of, calibration_of, children};
use crate::SampleType;
use crate::calibration::known_unit;
use crate::series::{CHANNEL, SLICE, TIME};
use crate::tiff::SeriesPlan;
use roxmltree::{Document, Node};

/// The XML of a new file that holds these series in turn. There is none if it does not describe them.
pub fn updated(xml: &str, plans: &[SeriesPlan]) -> Option<String> {
    let document = Document::parse(xml).ok()?;
    let (mut images, mut edits, mut first_page) =
        (Vec::from_iter(all_pixels(&document).into_iter().map(Some)), Edits::default(), 0);
    for plan in plans {
        // Past the last image are the pages that none claims.
        if let Some(image) = images.get_mut(plan.metadata.series.unwrap_or(0)) {
            update(
                image.take().filter(|_| plan.metadata.ome.as_deref() == Some(xml))?,
                plan,
                first_page,
                &mut edits,
            )?;
        }
        first_page += plan.page_count;
    }
    if images.iter().all(Option::is_some) {
        return None;
    }
    images.into_iter().flatten().filter_map(|pixels| pixels.parent()).for_each(|image| edits.remove(image));
    // The UUID names the old file.
    document.root_element().attribute_node("UUID").inspect(|uuid| edits.replace(uuid.range(), String::new()));
    Some(edits.apply(xml))
}

fn update(pixels: Node, plan: &SeriesPlan, first_page: usize, edits: &mut Edits) -> Option<()> {
    let (axes, shape) = (plan.axes(), plan.shape);
    let (old, listed) = (axes_of(pixels, shape.bands)?, children(pixels, "Channel").count());
    let bands =
        children(pixels, "Channel").find_map(|channel| super::ome::number(channel, "SamplesPerPixel"));
    let mut order: String = axes.letters().chars().rev().collect();
    order.extend([CHANNEL, SLICE, TIME].into_iter().filter(|&axis| axes.length(axis) == 1));
    let channels = if listed > 0 { listed } else { old.length(CHANNEL) };
    if order.len() != 3
        || axes.length(CHANNEL) != channels
        || bands.is_some_and(|bands: usize| bands != shape.bands)
    {
        return None;
    }
    if axes != old {
        edits.set(pixels, "DimensionOrder", format!("XY{order}"));
        // The times and places of the planes are listed by their old indices.
        children(pixels, "Plane").for_each(|plane| edits.remove(plane));
    }
    let sizes = [
        ('X', shape.size[0]),
        ('Y', shape.size[1]),
        (SLICE, axes.length(SLICE)),
        (CHANNEL, channels * shape.bands),
        (TIME, axes.length(TIME)),
    ];
    sizes.into_iter().for_each(|(axis, length)| edits.set(pixels, &format!("Size{axis}"), length));
    let sample_type = match shape.sample_type {
        SampleType::Float32 => "float".into(),
        SampleType::Float64 => "double".into(),
        whole => format!("{whole:?}").to_lowercase(),
    };
    edits.set(pixels, "Type", sample_type);
    if pixels.has_attribute("BigEndian") {
        edits.set(pixels, "BigEndian", false);
    }
    if let Some(new) = plan
        .metadata
        .calibration
        .as_ref()
        .filter(|&new| new.is_measured() && Some(new) != calibration_of(pixels).as_ref())
        && let (Some(resolution), Some((_, symbol))) =
            (new.resolution, new.unit.as_deref().and_then(known_unit))
    {
        for (axis, pixels_in_unit) in ['X', 'Y'].into_iter().zip(resolution) {
            edits.set(pixels, &format!("PhysicalSize{axis}"), 1.0 / pixels_in_unit);
            edits.set(pixels, &format!("PhysicalSize{axis}Unit"), symbol);
        }
    }

    // The schema puts TiffData after the channels and before the planes.
    let text = &pixels.document().input_text()[pixels.range()];
    let prefix = text[1..].split_once("Pixels")?.0;
    let data = format!("<{prefix}TiffData IFD=\"{first_page}\" PlaneCount=\"{}\"/>", plan.page_count);
    ["TiffData", "BinData", "MetadataOnly"]
        .into_iter()
        .flat_map(|name| children(pixels, name))
        .for_each(|old| edits.remove(old));
    let end = pixels.range().end;
    let (place, new) = match (children(pixels, "Channel").last(), pixels.first_child()) {
        (Some(channel), _) => (channel.range().end..channel.range().end, data),
        (None, Some(child)) => (child.range().start..child.range().start, data),
        (None, None) if text.ends_with("/>") => (end - 2..end, format!(">{data}</{prefix}Pixels>")),
        (None, None) => (pixels.range().start + text.rfind('<')?..end, format!("{data}</{prefix}Pixels>")),
    };
    edits.replace(place, new);
    Some(())
}
