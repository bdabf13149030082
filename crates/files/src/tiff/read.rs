//! Opens a TIFF: finds its pages, and what it says about them.

use super::blocks::{read_samples, unpacked_length};
use super::colour::{Meaning, check_colour_space, interpret};
use super::description::Description;
use super::directory::{Directory, Encoding, Entry};
use super::scan::{Found, MASK, Scan, check_page_count};
use super::tags::{UNITS, field, tag};
use crate::error::OrDamaged;
use crate::input::Reader;
use crate::orientation::upright;
use crate::samples::Allocator;
use crate::{
    Axes, Calibration, Colours, Contents, Format, GeoTag, Image, ItkFrame, Metadata, Result, Series,
};

/// Where a page is.
#[derive(Clone, Copy)]
struct Page {
    directory: u64,
    /// Where its pixels start, if it has no directory of its own and shares the first page's.
    pixels: Option<u64>,
}

pub struct Tiff {
    encoding: Encoding,
    /// In the order of the file's series and axes, which OME lets differ from that of the directories.
    pages: Vec<Page>,
    /// The directory of GDAL's mask.
    mask: Option<u64>,
    /// What holds for every page.
    metadata: Metadata,
    is_image_j: bool,
}

impl Tiff {
    /// `name` is the file's, by which OME may tell its pages from those of other files.
    pub fn open(reader: &mut Reader, scan: &mut Scan, name: &str) -> Result<(Self, Contents)> {
        scan.finish(reader)?;
        let mut found: Vec<Found> = scan.found.iter().filter(|one| one.kind == 0).copied().collect();
        if found.is_empty() {
            found.push(*scan.found.first().or_damaged()?);
        }
        let first = Directory::read(reader, scan.encoding, found[0].offset, &[&tag::OF_FILE, &tag::GEO])?;
        let listed = found.len() + usize::from(scan.is_cut);
        // Of a file that is cut short, the whole pages are read. If there is none, reading the first says so.
        found.truncate(1 + found.iter().rposition(|one| one.is_whole).unwrap_or(0));
        let numbers: Vec<_> = found.iter().map(|one| one.number).collect();
        let description = Description::read(&first, &numbers, name);

        let is_cut = listed > found.len() || first.has_lost_tags;
        let mut pages = following_pages(&first, &found, description.page_count, is_cut, reader.size)?
            .unwrap_or_else(|| {
                found.iter().map(|one| Page { directory: one.offset, pixels: None }).collect()
            });
        let is_short = listed > found.len() || pages[0].pixels.is_some();
        let expected = match description.page_count {
            Some(stated) if is_short && stated >= pages.len() => stated,
            _ => listed.max(pages.len()),
        };
        let (order, series) = arrange(&description, pages.len(), expected, &calibration_of(&first));
        let contents = Contents { series, missing_pages: expected.saturating_sub(order.len()) };
        pages = order.into_iter().map(|page| pages[page]).collect();

        let is_mask = |one: &&Found| one.kind == MASK && one.width == found[0].width && pages.len() == 1;
        let mask = scan.found.iter().find(is_mask).map(|one| one.offset);
        let is_image_j = description.is_image_j;
        Ok((
            Self {
                encoding: scan.encoding,
                pages,
                mask,
                metadata: metadata_of(&first, description),
                is_image_j,
            },
            contents,
        ))
    }

    pub fn read(
        &self,
        reader: &mut Reader,
        contents: &Contents,
        page: usize,
        colours: Colours,
        allocator: Allocator,
    ) -> Result<Image> {
        let mut directory = Directory::read(reader, self.encoding, self.pages[page].directory, &[])?;
        if let Some(start) = self.pages[page].pixels {
            directory.entries.remove(&tag::ROWS_PER_STRIP);
            directory.entries.insert(tag::STRIP_OFFSETS, Entry::of(field::LONG_8, [start]));
        }
        check_colour_space(&directory)?;
        let mut stored =
            read_samples(reader, &directory, self.encoding, self.metadata.no_data.unwrap_or(0.0), allocator)?;
        stored.metadata = self.metadata_of_series(contents, contents.series_of(page));
        let mask = self.mask.map(|offset| {
            let directory = Directory::read(reader, self.encoding, offset, &[])?;
            read_samples(reader, &directory, self.encoding, 0.0, allocator)
        });
        let is_measured = self.is_image_j || self.metadata.ome.is_some();
        let meaning = Meaning { colours, is_measured, mask: mask.transpose()? };
        upright(interpret(stored, &directory, &meaning)?, directory.number(tag::ORIENTATION).unwrap_or(1))
    }

    fn metadata_of_series(&self, contents: &Contents, index: usize) -> Metadata {
        let series = &contents.series[index];
        let mut metadata = Metadata {
            series: (contents.series.len() > 1).then_some(index),
            axes: (!series.axes.0.is_empty()).then(|| series.axes.clone()),
            calibration: series.calibration.clone(),
            ..self.metadata.clone()
        };
        for (key, step) in [("spacing", series.slice_spacing), ("finterval", series.frame_interval)] {
            if let Some(step) = step {
                metadata.image_j.entry(key.into()).or_insert(step.to_string());
            }
        }
        metadata
    }
}

/// The pages of a stack whose pixels lie in one run, if it has fewer directories than it states pages.
///
/// ImageJ and tifffile may write only the first directory. Or they put the others last, where a cut takes them.
fn following_pages(
    first: &Directory,
    found: &[Found],
    stated: Option<usize>,
    is_cut: bool,
    size: u64,
) -> Result<Option<Vec<Page>>> {
    let (Some(stated), Some(length)) = (stated, unpacked_length(first).filter(|&length| length > 0)) else {
        return Ok(None);
    };
    let start = found[0].first_block;
    let is_one_run = (0..).zip(found).all(|(index, one)| {
        Some(one.first_block) == length.checked_mul(index).map(|at| at.saturating_add(start))
    });
    let is_plain =
        first.number(tag::PLANAR_CONFIGURATION) != Some(2) && !first.entries.contains_key(&tag::TILE_OFFSETS);
    let count =
        usize::try_from(size.saturating_sub(start) / length).map_or(stated, |whole| whole.min(stated));
    // A program that saves some of a stack's pages may copy its description, which then states too many.
    if count <= found.len()
        || !is_one_run
        || !is_plain
        || (found.len() > 1 && !is_cut)
        || found[0].offset > start && count < stated
    {
        return Ok(None);
    }
    check_page_count(count)?;
    Ok(Some(
        (0..count as u64)
            .map(|index| Page { directory: found[0].offset, pixels: Some(start + index * length) })
            .collect(),
    ))
}

/// Puts `count` pages of the `expected` into series, and gives their order.
fn arrange(
    description: &Description,
    count: usize,
    expected: usize,
    of_tags: &Calibration,
) -> (Vec<usize>, Vec<Series>) {
    let (mut order, mut all) = (description.order.clone(), description.series.clone());
    if order.is_empty() {
        let mut series = all.pop().unwrap_or_default();
        series.axes = series.axes.of_pages(expected).map_or_else(Axes::default, |axes| axes.cut_to(count));
        // A frame that has lost some of its channels or slices has no place among the axes.
        series.pages =
            0..if expected > count && !series.axes.0.is_empty() { series.axes.page_count() } else { count };
        (order, all) = (series.pages.clone().collect(), vec![series]);
    }
    for series in &mut all {
        // What the description says holds over the tags.
        let Calibration { resolution, unit, .. } = series.calibration.take().unwrap_or_default();
        let (resolution, unit) = (resolution.or(of_tags.resolution), unit.or(of_tags.unit.clone()));
        series.calibration = Some(Calibration { resolution, unit, ..of_tags.clone() })
            .filter(|one| *one != Calibration::default());
    }
    (order, all)
}

fn calibration_of(page: &Directory) -> Calibration {
    let ratio = |tag| match page.entries.get(&tag).map(Entry::floats).as_deref() {
        Some(&[numerator, denominator]) => numerator / denominator,
        _ => f64::NAN,
    };
    let resolution = [tag::X_RESOLUTION, tag::Y_RESOLUTION].map(ratio);
    let stated = page.number(tag::RESOLUTION_UNIT).unwrap_or(UNITS[0].0);
    let unit = UNITS.iter().find(|unit| unit.0 == stated).map(|unit| unit.1);
    let geo_tags = page.entries.iter().filter(|(tag, _)| tag::GEO.contains(tag));
    Calibration {
        geo_tags: geo_tags
            .map(|(tag, entry)| {
                (tag.to_string(), GeoTag { field_type: entry.field_type, values: entry.floats() })
            })
            .collect(),
        ..Calibration::new(resolution, unit)
            .filter(|_| unit.is_some() || resolution != [1.0; 2])
            .unwrap_or_default()
    }
}

fn metadata_of(first: &Directory, description: Description) -> Metadata {
    Metadata {
        format: Some(Format::Tiff),
        no_data: first.text(tag::GDAL_NO_DATA).trim().parse().ok(),
        profile: first.bytes(tag::PROFILE).map(serde_bytes::ByteBuf::from),
        band_notes: Some(without_statistics(&first.text(tag::GDAL_METADATA)))
            .filter(|notes| !notes.is_empty()),
        image_j: description.image_j,
        ome: description.ome.map(Into::into),
        itk_frame: ItkFrame::of_tags(Some(&calibration_of(first))),
        ..Metadata::default()
    }
}

/// GDAL's statistics are of the pixels as they were.
fn without_statistics(xml: &str) -> String {
    let Ok(document) = roxmltree::Document::parse(xml) else { return xml.into() };
    let is_statistic =
        |item: &roxmltree::Node| item.attribute("name").is_some_and(|name| name.starts_with("STATISTICS_"));
    let (mut kept, mut from) = (String::new(), 0);
    for item in document.root_element().children().filter(is_statistic) {
        kept += xml[from..item.range().start].trim_end();
        from = item.range().end;
    }
    kept + &xml[from..]
}
