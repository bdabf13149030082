//! Carries a table of points from the moving image, or from the frames of a stack, to the aligned one.
//!
//! Our own columns `x`, `y` and `frame` are in pixels and count from 0. ImageJ's `X`, `Y`, `Slice` and `Frame` count
//! from 1, and are in the unit of a calibrated image.

use crate::series::{CHANNEL, SLICE, TIME};
use crate::table::{number_cell, text_cell, to_csv};
use crate::{Axes, Calibration, Error, Format, Image, Metadata, Motion, Result};

/// Columns that mark a table as ImageJ's, as does a first one with no name that counts the rows from 1.
const IMAGE_J_COLUMNS: [&str; 6] = ["Area", "Mean", "Slice", "Ch", "XM", "IntDen"];

/// A cell of a table.
#[derive(Clone, Debug, Default)]
pub struct PointCell {
    /// As it was written.
    pub text: String,
    /// Its number, if it is one.
    pub number: Option<f64>,
}

/// A table that has been read.
#[derive(Clone, Debug, Default)]
pub struct PointTable {
    /// What messages call it.
    pub name: String,
    /// The name of each column.
    pub columns: Vec<String>,
    /// A cell for each column.
    pub rows: Vec<Vec<PointCell>>,
}

impl PointTable {
    fn find(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name))
    }

    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.rows.iter().filter_map(move |row| row[column].number)
    }

    fn is_capitalised(&self, column: usize) -> bool {
        self.columns[column].trim().starts_with(char::is_uppercase)
    }

    fn is_from_image_j(&self) -> bool {
        let has = |name: &str| self.columns.iter().any(|column| column.trim() == name);
        let counts_rows =
            self.columns[0].trim().is_empty() && self.numbers(0).next().is_some_and(|first| first >= 1.0);
        has("X") && has("Y") && (counts_rows || IMAGE_J_COLUMNS.into_iter().any(has))
    }

    fn lacks(&self, wanted: &str) -> Error {
        let has = self.columns[..self.columns.len().min(12)].join(", ");
        Error::refused(format!("{} must have columns named {wanted}. It has {has}.", self.name))
    }
}

/// The table as CSV, with the columns `x_aligned` and `y_aligned`. They are in the same kind of unit as the points, and
/// are empty where a point has no place. After a drift in depth there is also `slice_aligned`, which counts from 1.
///
/// `motions` has one for a pair, or else one for each frame, which is `None` if that was not aligned. The frames are in
/// the order of `axes`, and `moving` is any of them. Fails if columns are missing, if a row names a frame that there is
/// not, or if it cannot be told what the numbers mean.
pub fn move_points(
    table: &PointTable,
    motions: &[Option<Motion>],
    axes: &Axes,
    moving: &Image,
) -> Result<String> {
    let wanted = if motions.len() > 1 { "x, y, and frame (from 0) or slice (from 1)" } else { "x and y" };
    let (Some(x), Some(y)) = (table.find("x"), table.find("y")) else { return Err(table.lacks(wanted)) };
    let counters =
        if motions.len() > 1 { counters(table, &axes.without(CHANNEL), motions.len())? } else { Vec::new() };
    let units = units_of(table, [x, y], moving)?;
    // ImageJ measures an area from the corner of the first pixel, and a point from its centre.
    let area = table.find("area").filter(|_| table.is_from_image_j());

    let has_depth = motions.iter().flatten().any(|motion| motion.slice_shift != 0);

    let mut rows = vec![
        table
            .columns
            .iter()
            .map(|name| text_cell(name))
            .chain(["x_aligned".into(), "y_aligned".into()])
            .chain(has_depth.then(|| "slice_aligned".into()))
            .collect(),
    ];
    for (line, row) in table.rows.iter().enumerate() {
        let frame =
            counters.iter().map(|counter| counter.offset(table, line)).sum::<Result<Option<usize>>>()?;
        let corner = if area.is_some_and(|area| row[area].number > Some(0.0)) { 0.5 } else { 0.0 };
        let place = frame.and_then(|frame| {
            let (motion, point) = (motions.get(frame)?.as_ref()?, [row[x].number?, row[y].number?]);
            let pixel = units.map_or(point, |units| units.to_pixels(point)).map(|at| at - corner);
            let moved = motion.transform.unmap(pixel).map(|at| at + corner);
            let saved = units.and_then(|_| Units::of(&motion.metadata_of(&moving.metadata)));
            Some(saved.map_or(moved, |saved| saved.of_pixels(moved)))
        });
        // A ten-thousandth of a pixel is finer than any alignment.
        let scale = 1e4 * units.map_or(1.0, |units| 10_f64.powf(units.resolution[0].log10().ceil().max(0.0)));
        let aligned =
            [0, 1].map(|axis| number_cell(place.map(|place| (place[axis] * scale).round() / scale)));
        let slice = frame.and_then(|frame| {
            let shift = motions.get(frame)?.as_ref()?.slice_shift;
            let slice = axes.without(CHANNEL).place(frame, SLICE).checked_add_signed(-shift)?;
            (slice < axes.length(SLICE)).then_some((slice + 1) as f64)
        });
        rows.push(
            row.iter().map(as_written).chain(aligned).chain(has_depth.then(|| number_cell(slice))).collect(),
        );
    }
    to_csv(rows)
}

/// A cell keeps its text, since 007 may be a name. A number with a sign or a comma is written as a number, because the
/// new file has decimal points, and marks text that starts like a formula.
fn as_written(PointCell { text, number }: &PointCell) -> String {
    let is_rewritten =
        number.is_some() && (text.trim_start().starts_with(['-', '+', '−']) || text.contains(','));
    if is_rewritten { number_cell(*number) } else { text_cell(text) }
}

/// A column that counts along an axis of the stack.
struct Counter {
    column: usize,
    first: usize,
    length: usize,
    /// How many frames one step passes.
    stride: usize,
}

impl Counter {
    /// How far a row's cell moves along the frames. There is no answer if it is empty.
    fn offset(&self, table: &PointTable, row: usize) -> Result<Option<usize>> {
        let (PointCell { text, number }, last) =
            (&table.rows[row][self.column], self.first + self.length - 1);
        match number {
            None => Ok(None),
            Some(number) if number.fract() == 0.0 && (self.first as f64..=last as f64).contains(number) => {
                Ok(Some((*number as usize - self.first) * self.stride))
            }
            Some(_) => Err(Error::refused(format!(
                "In row {} of {}, {} is {text}, but must be a whole number from {} to {last}.",
                row + 1,
                table.name,
                table.columns[self.column].trim(),
                self.first
            ))),
        }
    }
}

/// The columns that say which of `count` frames a point is in.
fn counters(table: &PointTable, axes: &Axes, count: usize) -> Result<Vec<Counter>> {
    let (frame, slice) = (table.find("frame"), table.find("slice"));
    let counter = |column, first, length, stride| Counter { column, first, length, stride };
    let first_frame = |column: usize, length: usize| {
        let has = |number: usize| table.numbers(column).any(|one| one == number as f64);
        match table.is_capitalised(column) && !has(0) {
            false => Ok(0),
            true if table.is_from_image_j() || has(length) => Ok(1),
            true => Err(Error::refused(format!(
                "It is not clear whether {} counts its frames from 0 or from 1. Name the column frame for 0, or slice for 1.",
                table.name
            ))),
        }
    };
    let [times, slices] = [TIME, SLICE].map(|axis| axes.length(axis));
    let is_volume_in_time = times > 1 && slices > 1 && times * slices == count;
    match (frame, slice) {
        (Some(frame), Some(slice)) if is_volume_in_time => Ok(vec![
            counter(frame, first_frame(frame, times)?, times, axes.stride(TIME)),
            counter(slice, 1, slices, axes.stride(SLICE)),
        ]),
        (Some(frame), None) if is_volume_in_time && table.is_capitalised(frame) => {
            Err(table.lacks("Frame and Slice, since the stack has both"))
        }
        // ImageJ may write both, with 1 throughout in the one that the stack does not have.
        (Some(frame), Some(slice))
            if table.is_from_image_j() && table.numbers(frame).all(|one| one == 1.0) =>
        {
            Ok(vec![counter(slice, 1, count, 1)])
        }
        (Some(frame), _) => Ok(vec![counter(frame, first_frame(frame, count)?, count, 1)]),
        (None, Some(slice)) => Ok(vec![counter(slice, 1, count, 1)]),
        (None, None) => Err(table.lacks("x, y, and frame (from 0) or slice (from 1)")),
    }
}

/// How ImageJ turns the pixels of a calibrated image into its unit.
#[derive(Clone, Copy)]
struct Units {
    resolution: [f64; 2],
    /// The pixel that is at zero.
    origin: [f64; 2],
}

impl Units {
    /// ImageJ reads a calibration only from a TIFF.
    fn of(metadata: &Metadata) -> Option<Self> {
        let calibration = metadata
            .calibration
            .as_ref()
            .filter(|one| Calibration::is_measured(one) && metadata.format == Some(Format::Tiff))?;
        let origin = ["xorigin", "yorigin"]
            .map(|key| metadata.image_j.get(key).and_then(|text| text.parse().ok()).unwrap_or(0.0));
        Some(Self { resolution: calibration.resolution?, origin })
    }

    fn to_pixels(self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| point[axis] * self.resolution[axis] + self.origin[axis])
    }

    fn of_pixels(self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (pixel[axis] - self.origin[axis]) / self.resolution[axis])
    }
}

/// The units of the points, unless they are in pixels. A reading that puts points outside the image is not the right one.
fn units_of(table: &PointTable, columns: [usize; 2], image: &Image) -> Result<Option<Units>> {
    let differs = |units: &Units| units.resolution != [1.0; 2] || units.origin != [0.0; 2];
    let Some(units) =
        Units::of(&image.metadata).filter(|units| differs(units) && table.is_capitalised(columns[0]))
    else {
        return Ok(None);
    };
    let points: Vec<[f64; 2]> = table
        .rows
        .iter()
        .filter_map(|row| Some([row[columns[0]].number?, row[columns[1]].number?]))
        .collect();
    let is_inside =
        |pixel: [f64; 2]| (0..2).all(|axis| (-1.0..=image.size()[axis] as f64 + 1.0).contains(&pixel[axis]));
    let are_whole = |convert: &dyn Fn([f64; 2]) -> [f64; 2]| {
        points.iter().flat_map(|&point| convert(point)).all(|at| at.fract() == 0.0)
    };
    // ImageJ writes a length with three decimals, so whole numbers throughout are pixels, unless each pixel is whole units.
    let are_counts =
        are_whole(&|point| point) && units.resolution.iter().any(|pixels| pixels.recip().fract() != 0.0);
    match (
        points.iter().all(|&point| is_inside(units.to_pixels(point))),
        points.iter().all(|&point| is_inside(point)),
    ) {
        (true, false) => Ok(Some(units)),
        (false, true) => Ok(None),
        (true, true) if are_counts => Ok(None),
        (true, true) if table.is_from_image_j() => Ok(Some(units)),
        _ => Err(Error::refused(format!(
            "It is not clear whether the points in {} are in pixels or in {}. For pixels, name the columns x and y, in lower case.",
            table.name,
            image.metadata.calibration.as_ref().and_then(|one| one.unit.as_deref()).unwrap_or_default()
        ))),
    }
}
