//! Reads OME-XML, as version 2016-06 of its schema and of the OME-TIFF specification define it.

use super::Description;
use super::edits::Edits;
use crate::calibration::known_unit;
use crate::series::{CHANNEL, SLICE, TIME};
use crate::{Axes, Calibration, Series};
use descent_lab_imaging::stack::MOST_FRAMES;
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::str::FromStr;

pub fn children<'a, 'x>(parent: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

pub fn number<T: FromStr>(node: Node, attribute: &str) -> Option<T> {
    node.attribute(attribute)?.trim().parse().ok()
}

/// The `Pixels` element of each image.
pub fn all_pixels<'a, 'x>(document: &'a Document<'x>) -> Vec<Node<'a, 'x>> {
    children(document.root_element(), "Image").filter_map(|image| children(image, "Pixels").next()).collect()
}

/// `numbers` has the place of each page in the file's chain of directories, and a page has so many `bands`.
///
/// A data set may be spread over many files. The XML that is kept is of the images and channels that are in this one.
pub fn read(xml: &str, numbers: &[Option<usize>], bands: usize, file_name: &str) -> Option<Description> {
    let document = Document::parse(xml).ok()?;
    let mut unclaimed: HashMap<usize, usize> =
        numbers.iter().enumerate().filter_map(|(page, &number)| Some((number?, page))).collect();
    let is_here = files_own(&document, file_name);
    let (mut description, mut edits, mut stated) = (Description::default(), Edits::default(), 0);
    for pixels in all_pixels(&document) {
        let axes = axes_of(pixels, bands)?;
        let directories = directories_of(pixels, &axes, stated, &is_here);
        stated += directories.len();
        let mut planes: Vec<(usize, usize)> = directories
            .into_iter()
            .filter_map(|(plane, number)| Some((plane, *unclaimed.get(&number)?)))
            .collect();
        // An acquisition that was stopped keeps its whole frames.
        if planes.last().is_some_and(|&(plane, _)| plane + 1 == planes.len()) {
            planes.truncate(axes.cut_to(planes.len()).page_count());
        }
        planes.retain(|&(_, page)| numbers[page].and_then(|number| unclaimed.remove(&number)).is_some());
        if planes.is_empty() {
            edits.remove(pixels.parent()?);
            continue;
        }
        let places = |axis| planes.iter().map(|&(plane, _)| axes.place(plane, axis)).collect::<BTreeSet<_>>();
        let own_axes = Axes::new(axes.0.iter().map(|&(axis, _)| (axis, places(axis).len())));
        let own_channels = places(CHANNEL);
        let mut channel_names = Vec::new();
        for (index, channel) in children(pixels, "Channel").enumerate() {
            match own_channels.contains(&index) {
                true => channel_names.extend(channel.attribute("Name").map(String::from)),
                false => edits.remove(channel),
            }
        }
        let start = description.order.len();
        description.order.extend(planes.iter().map(|&(_, page)| page));
        description.series.push(Series {
            pages: start..description.order.len(),
            axes: own_axes.of_pages(planes.len()).cloned().unwrap_or_default(),
            calibration: calibration_of(pixels),
            slice_spacing: physical_size(pixels, 'Z', pixels.attribute("PhysicalSizeXUnit")),
            frame_interval: number(pixels, "TimeIncrement"),
            channel_names,
        });
    }
    // Pages that no image claims are not lost: they are a last series.
    let claimed: BTreeSet<usize> = description.order.iter().copied().collect();
    description.order.extend((0..numbers.len()).filter(|page| !claimed.contains(page)));
    if claimed.len() < numbers.len() {
        description.series.push(Series { pages: claimed.len()..numbers.len(), ..Series::default() });
    }
    (!claimed.is_empty()).then(|| Description {
        page_count: Some(stated),
        ome: Some(edits.apply(xml)),
        ..description
    })
}

/// The axes of an image's planes. OME counts the red, green and blue of one page as three channels.
pub fn axes_of(pixels: Node, bands: usize) -> Option<Axes> {
    let bands = children(pixels, "Channel")
        .find_map(|channel| number(channel, "SamplesPerPixel"))
        .unwrap_or(bands)
        .max(1);
    let order = pixels.attribute("DimensionOrder")?.strip_prefix("XY")?;
    let length = |axis| number::<usize>(pixels, &format!("Size{axis}")).unwrap_or(1);
    let is_order = order.len() == 3 && [TIME, SLICE, CHANNEL].iter().all(|&axis| order.contains(axis));
    let axes = Axes::new(
        order
            .chars()
            .rev()
            .map(|axis| (axis, (length(axis) / if axis == CHANNEL { bands } else { 1 }).max(1))),
    );
    (is_order && axes.page_count() < usize::MAX).then_some(axes)
}

/// Tells whether a `TiffData` element is about this file. One that names a file does so by a UUID, and by its name.
fn files_own<'a>(document: &'a Document, file_name: &'a str) -> impl Fn(Node) -> bool {
    let named: BTreeSet<_> = document
        .descendants()
        .filter(|node| node.tag_name().name() == "UUID")
        .map(|file| file.text())
        .collect();
    let own = document.root_element().attribute("UUID").filter(|own| named.contains(&Some(own)));
    move |data| match (children(data, "UUID").next(), own) {
        (Some(file), Some(own)) => file.text() == Some(own),
        (Some(file), None) => named.len() == 1 || file.attribute("FileName") == Some(file_name),
        (None, _) => true,
    }
}

/// The directory of each plane that is in this file. With no `TiffData`, they follow the `earlier` ones in order.
fn directories_of(
    pixels: Node,
    axes: &Axes,
    earlier: usize,
    is_here: impl Fn(Node) -> bool,
) -> BTreeMap<usize, usize> {
    let run = |data: Node| {
        let place = |axis| number::<usize>(data, &format!("First{axis}")).unwrap_or(0);
        let plane = axes
            .0
            .iter()
            .map(|&(axis, _)| place(axis).saturating_mul(axes.stride(axis)))
            .fold(0, usize::saturating_add);
        let directory = number(data, "IFD");
        (
            plane,
            directory.unwrap_or(0),
            number(data, "PlaneCount").unwrap_or(if directory.is_some() { 1 } else { usize::MAX }),
        )
    };
    let has_data = children(pixels, "TiffData").next().is_some();
    let runs = children(pixels, "TiffData")
        .filter(|&data| is_here(data))
        .map(run)
        .chain((!has_data).then_some((0, earlier, usize::MAX)));
    let planes = runs.flat_map(|(plane, directory, count)| {
        (plane..axes.page_count()).zip(directory..MOST_FRAMES).take(count)
    });
    planes.take(MOST_FRAMES.saturating_sub(earlier)).collect()
}

/// The length of a pixel along an axis, in `unit`. OME's default unit is the micrometre.
fn physical_size(pixels: Node, axis: char, unit: Option<&str>) -> Option<f64> {
    let length = |unit: Option<&str>| Some(known_unit(unit.unwrap_or("µm"))?.0);
    let factor = length(pixels.attribute(&*format!("PhysicalSize{axis}Unit")))
        .zip(length(unit))
        .map_or(1.0, |(own, wanted)| own / wanted);
    Some(factor * number::<f64>(pixels, &format!("PhysicalSize{axis}"))?)
}

pub fn calibration_of(pixels: Node) -> Option<Calibration> {
    let unit = pixels.attribute("PhysicalSizeXUnit");
    let [across, down] = ['X', 'Y'].map(|axis| physical_size(pixels, axis, unit));
    // ImageJ spells the micrometre out.
    let name =
        unit.filter(|&unit| known_unit(unit).is_none_or(|(_, symbol)| symbol != "µm")).unwrap_or("micron");
    Calibration::new([1.0 / across?, 1.0 / down?], Some(name))
}
