//! Strokes: as a mask of labels, and as the lines that a brush drew.

use super::photo::Photo;
use crate::crf::grid::data::numbers;
use crate::crf::{MOST_LABELS, UNLABELLED};
use crate::imaging::{Layout, Raster};
use crate::settings::{Form, Value};
use crate::{Error, Result};

/// The most points of all the lines together, and their greatest length: some minutes of painting.
const MOST_POINTS: usize = 20_000;
const LONGEST: f64 = 500_000.0;

/// Fails unless the strokes have one value for each pixel of the image.
pub fn check_size(strokes: Layout, image: Layout) -> Result<()> {
    if (strokes.width, strokes.height) != (image.width, image.height) {
        let size = |layout: Layout| format!("{} × {} pixels", layout.width, layout.height);
        return Err(Error::invalid(
            "the size of strokes",
            size(strokes),
            format!("that of the image, {}", size(image)),
        ));
    }
    match strokes.channels {
        1 => Ok(()),
        channels => Err(Error::invalid("strokes.channels", channels, "1: a label, or 255, for each pixel")),
    }
}

/// The labels that are painted, and for each working pixel the place among them of the one that covers most of
/// it. Any paint at all counts, so that a thin stroke survives. Fails on a value that is not a label.
pub fn shrink(strokes: &dyn Raster, photo: &Photo) -> Result<(Vec<u8>, Vec<u8>)> {
    let Layout { width, height, .. } = strokes.layout();
    let (mut counts, mut row) = (vec![[0_u32; MOST_LABELS]; photo.colours.len()], vec![0.0; width]);
    for y in 0..height {
        strokes.read(y * width, &mut row);
        let start = (photo.place(y, width) as usize).min(photo.height - 1) * photo.width;
        for (x, &label) in row.iter().enumerate().filter(|&(_, &label)| label != f32::from(UNLABELLED)) {
            if label.fract() != 0.0 || !(0.0..MOST_LABELS as f32).contains(&label) {
                let allowed = format!("a label from 0 to {}, or {UNLABELLED} for none", MOST_LABELS - 1);
                return Err(Error::invalid(format!("strokes.data[{}]", y * width + x), label, allowed));
            }
            counts[start + (photo.place(x, width) as usize).min(photo.width - 1)][label as usize] += 1;
        }
    }
    // A label with little paint wins a shared pixel, so that a dot beside a long stroke is not lost.
    let totals: [u32; MOST_LABELS] =
        std::array::from_fn(|label| counts.iter().map(|counts| counts[label]).sum());
    let winner = |counts: &[u32; MOST_LABELS]| {
        let claim = |label: usize| (counts[label] == totals[label], counts[label]);
        (0..MOST_LABELS)
            .filter(|&label| counts[label] > 0)
            .max_by_key(|&label| claim(label))
            .map(|label| label as u8)
    };
    let painted: Vec<_> = counts.iter().map(winner).collect();
    let labels: Vec<_> = (0..MOST_LABELS as u8).filter(|&label| painted.contains(&Some(label))).collect();
    let place = |label: &Option<u8>| {
        labels.iter().position(|&known| Some(known) == *label).map_or(UNLABELLED, |at| at as u8)
    };
    let places = painted.iter().map(place).collect();
    Ok((labels, places))
}

/// What a round brush drew. Lengths are in thousandths of the image's longer side.
#[derive(Clone, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Stroke {
    /// The label, or 255 for the eraser.
    pub label: u8,
    /// The radius of the brush.
    pub radius: f64,
    /// The x and the y of each point in turn.
    pub points: Vec<f64>,
}

/// Reads a list of `{ label, radius, points }`.
pub fn read_lines(path: &str, given: &Value) -> Result<Vec<Stroke>> {
    let list =
        given.as_list().ok_or_else(|| Error::invalid(path, given, "a list of { label, radius, points }"))?;
    let (mut count, mut length) = (0, 0.0);
    let read = |(index, line): (usize, &Value)| {
        let mut form = Form::new(format!("{path}[{index}]"), line)?;
        let label = match form.given("label") == Some(&f64::from(UNLABELLED).into()) {
            true => form.field("label", "", "").whole(0..=UNLABELLED.into(), 0)?,
            false => form.field("label", "", "").whole(0..=MOST_LABELS - 1, 0)?,
        };
        let radius = form.field("radius", "", "").number(0.0..=100.0, 8.0)?;
        let name = form.path("points");
        let points = numbers(&name, form.raw("points", ""))?.into_owned();
        form.finish()?;
        count += points.len() / 2;
        if points.is_empty() || points.len() % 2 == 1 || !points.iter().all(|at| at.abs() <= 1e4) {
            return Err(Error::invalid(
                name,
                Value::Numbers(points.into()),
                "pairs of x and y, from 0 to 1000",
            ));
        }
        let steps = points.as_chunks::<2>().0.windows(2);
        length += steps.map(|ends| (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1])).sum::<f64>();
        if count > MOST_POINTS || length > LONGEST {
            return Err(Error::refused(format!(
                "The strokes are over the limit of {MOST_POINTS} points, or of {LONGEST} in length. Clear them, and paint fewer."
            )));
        }
        Ok(Stroke { label: label as u8, radius, points })
    };
    list.iter().enumerate().map(read).collect()
}

/// Lines as a mask of any size. A later one covers an earlier one.
pub struct Lines<'a> {
    pub strokes: &'a [Stroke],
    pub width: usize,
    pub height: usize,
}

impl Raster for Lines<'_> {
    fn layout(&self) -> Layout {
        Layout { width: self.width, height: self.height, channels: 1 }
    }

    /// Only whole rows are read.
    fn read(&self, start: usize, row: &mut [f32]) {
        let (scale, y) = (self.width.max(self.height) as f64 / 1000.0, (start / self.width) as f64 + 0.5);
        row.fill(UNLABELLED.into());
        for Stroke { label, radius, points } in self.strokes {
            // Even the finest brush covers the centre of a pixel.
            let (radius, points) = ((scale * radius).max(0.75), points.as_chunks::<2>().0);
            for (from, to) in points.iter().zip(points[1..].iter().chain(points.last())) {
                let ([x0, y0], [x1, y1]) = (from.map(|at| scale * at), to.map(|at| scale * at));
                if y < y0.min(y1) - radius || y > y0.max(y1) + radius {
                    continue;
                }
                let (dx, dy) = (x1 - x0, y1 - y0);
                // Only the part of the line that passes within the radius of this row can reach it.
                let x_at = |y: f64, level: f64| {
                    if dy == 0.0 { level } else { x0 + dx * ((y - y0) / dy).clamp(0.0, 1.0) }
                };
                let (first, last) = (x_at(y - radius, x0), x_at(y + radius, x1));
                let end = row.len().min((first.max(last) + radius + 1.0) as usize);
                for (column, painted) in
                    row[..end].iter_mut().enumerate().skip((first.min(last) - radius) as usize)
                {
                    let (px, py) = (column as f64 + 0.5 - x0, y - y0);
                    let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
                    if (px - along * dx).powi(2) + (py - along * dy).powi(2) <= radius * radius {
                        *painted = f32::from(*label);
                    }
                }
            }
        }
    }
}
