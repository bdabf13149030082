//! Writes an uncompressed TIFF, a page at a time and without seeking.
//!
//! Each series is its first directory, then all its pixels in one run, which ImageJ needs of a stack, and then its
//! other directories.

use super::description;
use super::directory::{Encoding, Entry};
use super::plan::SeriesPlan;
use super::tags::{UNITS, compression, extra_sample, field, photometric, sample_format, tag};
use crate::{Error, GeoTag, Image, Metadata, Result, SampleType, Sink, WhiteIsZero, bits, palette};
use std::collections::BTreeMap;

/// A classic TIFF's offsets have 32 bits. This leaves room for the directories and the description of the most pages.
const MOST_CLASSIC_BYTES: u64 = (1 << 32) - (1 << 28);

type Entries = BTreeMap<u16, Entry>;

pub struct TiffWriter<'a> {
    sink: &'a mut dyn Sink,
    plans: &'a [SeriesPlan],
    encoding: Encoding,
    position: u64,
    /// The series that is being written, and the count of its pages that have been.
    series: usize,
    written: usize,
    /// The tags of that series' pages, and where their pixels start.
    entries: Entries,
    pixels_start: u64,
    /// The description, and whether it marks the values as measurements.
    description: Option<(String, bool)>,
}

impl<'a> TiffWriter<'a> {
    /// Starts a file that will hold these series. It is a BigTIFF if it has to be.
    pub fn new(plans: &'a [SeriesPlan], sink: &'a mut dyn Sink) -> Result<Self> {
        let is_big = plans.iter().map(|plan| plan.page_count as u64 * plan.shape.byte_length()).sum::<u64>()
            > MOST_CLASSIC_BYTES;
        let unit = plans[0].metadata.calibration.as_ref().and_then(|calibration| calibration.unit.as_deref());
        let description =
            description::write(plans, unit.filter(|&unit| UNITS.iter().all(|known| known.1 != unit)));
        let (encoding, entries) = (Encoding { is_big, is_big_endian: false }, Entries::new());
        let mut writer = Self {
            sink,
            plans,
            encoding,
            position: 0,
            series: 0,
            written: 0,
            entries,
            pixels_start: 0,
            description,
        };
        writer.put(if is_big { b"II+\0\x08\0\0\0\x10\0\0\0\0\0\0\0" } else { b"II*\0\x08\0\0\0" })?;
        Ok(writer)
    }

    /// Writes the next page, as `to_stored` gives it and in the shape of its series. The last one ends the file.
    pub fn push(&mut self, page: &Image) -> Result<()> {
        let count = self.plans[self.series].page_count;
        let few_bits = (count == 1 && self.plans.len() == 1).then(|| bits::fitting(page)).flatten();
        let bits = few_bits.unwrap_or(8 * page.sample_type().size() as u32);
        let length =
            (page.layout.row_length() as u64 * u64::from(bits)).div_ceil(8) * page.layout.height as u64;
        if self.written == 0 {
            self.start_series(page, bits, length)?;
        }
        if let Some(bits) = few_bits {
            let mut row = vec![0; page.layout.width];
            for y in 0..page.layout.height {
                page.samples.read_bytes(y * row.len(), &mut row);
                self.put(&bits::pack(&row, bits))?;
            }
        } else {
            self.position += length;
            self.sink.write_samples(&page.samples).map_err(Error::Io)?;
        }
        self.written += 1;
        if self.written == count { self.end_series(length) } else { Ok(()) }
    }

    fn start_series(&mut self, first: &Image, bits: u32, length: u64) -> Result<()> {
        let plan = &self.plans[self.series];
        // The flag is kept only where a reader will do with it what was done when the image was read.
        let is_measured =
            self.description.as_ref().is_some_and(|one| one.1) || first.sample_type().is_float();
        let is_white_zero = first.metadata.white_is_zero
            == Some(if is_measured { WhiteIsZero::Kept } else { WhiteIsZero::Inverted });
        self.entries = page_entries(first, bits, is_white_zero);
        self.set_offset(tag::STRIP_BYTE_COUNTS, length);
        self.set_offset(tag::STRIP_OFFSETS, 0);
        let mut once = calibration_entries(&plan.metadata);
        if self.series == 0 {
            once.extend(file_entries(&first.metadata, self.description.as_ref().map(|one| &one.0)));
        }
        self.pixels_start = self.position + self.directory(&once, 0).len() as u64;
        self.set_offset(tag::STRIP_OFFSETS, self.pixels_start);
        // A directory starts on an even byte.
        let end = (self.pixels_start + plan.page_count as u64 * length).next_multiple_of(2);
        self.put(&self.directory(&once, if self.is_last(0) { 0 } else { end }))
    }

    fn end_series(&mut self, length: u64) -> Result<()> {
        self.put(&[0][..self.position as usize % 2])?;
        let directory_length = self.directory(&Entries::new(), 0).len() as u64;
        for page in 1..self.written {
            self.set_offset(tag::STRIP_OFFSETS, self.pixels_start + page as u64 * length);
            self.put(&self.directory(
                &Entries::new(),
                if self.is_last(page) { 0 } else { self.position + directory_length },
            ))?;
        }
        (self.series, self.written) = (self.series + 1, 0);
        Ok(())
    }

    fn is_last(&self, page: usize) -> bool {
        self.series + 1 == self.plans.len() && page + 1 == self.plans[self.series].page_count
    }

    fn set_offset(&mut self, tag: u16, value: u64) {
        self.entries
            .insert(tag, Entry::of(if self.encoding.is_big { field::LONG_8 } else { field::LONG }, [value]));
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.position += bytes.len() as u64;
        if !self.encoding.is_big && self.position > u64::from(u32::MAX) {
            return Err(Error::refused("its metadata is too large for a TIFF"));
        }
        self.sink.write_all(bytes).map_err(Error::Io)
    }

    /// A directory that stands at the present place, followed by the values that do not fit in it.
    fn directory(&self, more: &Entries, next: u64) -> Vec<u8> {
        let entries: BTreeMap<_, _> = self.entries.iter().chain(more).collect();
        let (size, count_size) = (self.encoding.offset_size(), self.encoding.count_size());
        let values_start =
            self.position + (count_size + entries.len() * self.encoding.entry_size() + size) as u64;
        let (mut table, mut values) =
            ((entries.len() as u64).to_le_bytes()[..count_size].to_vec(), Vec::new());
        for (tag, Entry { field_type, bytes }) in entries {
            let count = bytes.len() / field::layout(*field_type).map_or(1, |(size, parts)| size * parts);
            table.extend([tag.to_le_bytes(), field_type.to_le_bytes()].as_flattened());
            table.extend(&(count as u64).to_le_bytes()[..size]);
            if bytes.len() <= size {
                table.extend(bytes.iter().chain(&[0; 8]).take(size));
            } else {
                table.extend(&(values_start + values.len() as u64).to_le_bytes()[..size]);
                values.extend(bytes.iter().chain(&[0][..bytes.len() % 2]));
            }
        }
        [&table, &next.to_le_bytes()[..size], &values].concat()
    }
}

fn page_entries(page: &Image, bits: u32, is_white_zero: bool) -> Entries {
    let (channels, metadata) = (page.layout.channels, &page.metadata);
    let is_rgb = channels >= 3 && metadata.is_rgb.unwrap_or(channels == 3 || page.alpha == Some(3));
    let table = palette::entries(metadata);
    let space = match () {
        () if !table.is_empty() => photometric::PALETTE,
        () if is_rgb => photometric::RGB,
        () if is_white_zero => photometric::WHITE_IS_ZERO,
        () => photometric::GREY,
    };
    let format = match page.sample_type() {
        SampleType::Float32 | SampleType::Float64 => sample_format::FLOAT,
        whole if whole.is_unsigned() => sample_format::UNSIGNED,
        _ => sample_format::SIGNED,
    };
    let extra = |band| if Some(band) == page.alpha { extra_sample::ALPHA } else { extra_sample::OTHER };
    let colour = |at: usize| table.get(at % 256).map_or(0, |entry| 257 * u64::from(entry[at / 256]));
    let (short, long) = (
        |value: u64| Entry::of(field::SHORT, [value]),
        |value: usize| Entry::of(field::LONG, [value as u64]),
    );
    let entries = [
        (tag::WIDTH, long(page.layout.width)),
        (tag::HEIGHT, long(page.layout.height)),
        (tag::BITS_PER_SAMPLE, Entry::of(field::SHORT, vec![bits.into(); channels])),
        (tag::COMPRESSION, short(compression::NONE)),
        (tag::PHOTOMETRIC, short(space)),
        (tag::SAMPLES_PER_PIXEL, short(channels as u64)),
        (tag::ROWS_PER_STRIP, long(page.layout.height)),
        (tag::COLOUR_MAP, Entry::of(field::SHORT, (0..3 * 256).filter(|_| !table.is_empty()).map(colour))),
        (tag::EXTRA_SAMPLES, Entry::of(field::SHORT, (if is_rgb { 3 } else { 1 }..channels).map(extra))),
        (tag::SAMPLE_FORMAT, Entry::of(field::SHORT, vec![format; channels])),
    ];
    entries.into_iter().filter(|(_, entry)| !entry.bytes.is_empty()).collect()
}

/// What only the first page says.
fn file_entries(
    metadata: &Metadata,
    description: Option<&String>,
) -> impl Iterator<Item = (u16, Entry)> + use<> {
    let text = |text: &String| Entry { field_type: field::ASCII, bytes: format!("{text}\0").into() };
    let marker = metadata.no_data.map(|value| {
        if value.abs() < 1e21 { format!("{value}") } else { format!("{value:e}").to_lowercase() }
    });
    let entries = [
        (tag::DESCRIPTION, description.map(text)),
        (
            tag::PROFILE,
            metadata
                .profile
                .as_ref()
                .map(|profile| Entry { field_type: field::UNDEFINED, bytes: profile.to_vec() }),
        ),
        (tag::GDAL_METADATA, metadata.band_notes.as_ref().map(text)),
        (tag::GDAL_NO_DATA, marker.as_ref().map(text)),
    ];
    entries.into_iter().filter_map(|(tag, entry)| Some((tag, entry?)))
}

fn calibration_entries(metadata: &Metadata) -> Entries {
    let Some(calibration) = &metadata.calibration else { return Entries::new() };
    let geo_entry = |(tag, GeoTag { field_type, values }): (&String, &GeoTag)| {
        let word = |&value: &f64| match *field_type {
            field::DOUBLE => value.to_bits(),
            field::FLOAT => (value as f32).to_bits().into(),
            _ => value as u64,
        };
        Some((
            tag.parse().ok().filter(|tag| tag::GEO.contains(tag))?,
            Entry::of(*field_type, values.iter().map(word)),
        ))
    };
    let mut entries: Entries = calibration.geo_tags.iter().filter_map(geo_entry).collect();
    if let Some([across, down]) = calibration.resolution {
        let unit =
            UNITS.iter().find(|unit| Some(unit.1) == calibration.unit.as_deref()).map_or(1, |unit| unit.0);
        entries.insert(tag::X_RESOLUTION, Entry::of(field::RATIONAL, as_ratio(across)));
        entries.insert(tag::Y_RESOLUTION, Entry::of(field::RATIONAL, as_ratio(down)));
        entries.insert(tag::RESOLUTION_UNIT, Entry::of(field::SHORT, [unit]));
    }
    entries
}

/// A positive number as a ratio of two of 32 bits, with as few decimals as are exact and as many as fit.
fn as_ratio(value: f64) -> [u64; 2] {
    let mut scale = 1.0;
    while (value * scale).fract() != 0.0 && 10.0 * scale * value.max(1.0) <= f64::from(u32::MAX) {
        scale *= 10.0;
    }
    [value * scale, scale].map(|part| u64::from(part.round() as u32))
}
