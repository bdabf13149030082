//! The exhaustive search: for every turn and scale, the best shifts of the edge fields, by FFT.
//!
//! It needs no corners, and adds up agreement too faint for any one place to show.

use super::field::TurnedField;
use super::pair::PreparedPair;
use super::plane::best_first;
use super::prepared::Prepared;
use crate::filters::fft::{ComplexGrid, Fft};
use crate::geometry::Pose;
use crate::geometry::{Matrix, Model};

/// At each scale, this many of the highest peaks are scored on their true overlap.
const PEAKS_A_SCALE: usize = 40;
/// A peak counts from this share of the highest one at its angle.
const PEAK_SHARE: f32 = 0.75;

/// Which motions to try, and how finely.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// The smaller image gets as many cells as a square of this side.
    pub side: f64,
    /// The most cells in one transform.
    pub cells: usize,
    /// The turn and scale in the middle of the range.
    pub degrees: f64,
    pub scale: f64,
    /// How far to go either way: up to 180 degrees, and a factor.
    pub turn_range: f64,
    pub scale_range: f64,
    /// Whether the motions are mirrored.
    pub mirrored: bool,
}

/// An image's field on a lattice of `pitch` pixels, turned by `degrees`.
fn view_of(image: &Prepared, pitch: f64, degrees: f64) -> TurnedField {
    image.field(image.pyramid.nearest(pitch / 2.0)).view(pitch, degrees)
}

impl Sweep {
    /// The same sweep, without the motions that `model` cannot make.
    pub fn within(self, model: Model) -> Self {
        match model {
            Model::Translation => Self { degrees: 0.0, turn_range: 0.0, ..self.within(Model::Rigid) },
            Model::Rigid => Self { scale: 1.0, scale_range: 1.0, ..self },
            _ => self,
        }
    }

    /// Promising motions, each with its score.
    pub fn run(&self, pair: &PreparedPair) -> Vec<(f64, Matrix)> {
        // Neighbouring scales move the rim by under two cells.
        let steps = (self.scale_range.ln() * self.side / 4.4).ceil() as i32;
        let mut guesses = Vec::new();
        for step in -steps..=steps {
            let scale =
                self.scale * (self.scale_range.ln() * f64::from(step) / f64::from(steps.max(1))).exp();
            self.at_scale(pair, scale, &mut guesses);
        }
        guesses
    }

    /// Holds the image that covers more ground still, and turns the other over it.
    fn at_scale(
        &self,
        &PreparedPair { fixed, moving, .. }: &PreparedPair,
        scale: f64,
        guesses: &mut Vec<(f64, Matrix)>,
    ) {
        let is_swapped = moving.whole.area() > fixed.whole.area() * scale * scale;
        let (still, turning, scale, degrees) = if is_swapped {
            (moving, fixed, 1.0 / scale, if self.mirrored { self.degrees } else { -self.degrees })
        } else {
            (fixed, moving, scale, self.degrees)
        };
        let (still_size, turning_size) = (still.whole.size(), turning.whole.size());
        let narrowest = turning_size[0].min(turning_size[1]);
        let finest = still.finest_step().max(turning.finest_step() / scale);
        let mut pitch = ((turning.whole.area().sqrt() / self.side).min(narrowest / 10.0) / scale).max(finest);
        let grid =
            |pitch: f64| still_size.map(|length| ((length / pitch * 0.9) as usize).next_power_of_two());
        while grid(pitch)[0] * grid(pitch)[1] > self.cells {
            pitch *= 1.05;
        }
        if narrowest < 5.0 * pitch * scale {
            return;
        }
        let fft = Fft::new(grid(pitch));
        let upright = view_of(still, pitch, 0.0);
        let upright = if self.mirrored { upright.mirrored() } else { upright };
        // One turned view serves two angles, against the still one and its half turn.
        let halves =
            if self.turn_range < 180.0 { vec![upright] } else { vec![upright.half_turned(), upright] };
        let spectra: Vec<ComplexGrid> = halves.iter().map(|view| spectrum(&fft, view)).collect();
        let radius = turning_size[0].hypot(turning_size[1]) / (pitch * scale) / 8.0_f64.sqrt();
        let range = self.turn_range.min(90.0);
        let steps = (range.to_radians() * radius.min(2.0 * self.side) / 2.0).ceil() as i32;

        let mut peaks = Vec::new();
        for step in -steps..steps + i32::from(halves.len() == 1) {
            let degrees = degrees + range * f64::from(step) / f64::from(steps.max(1));
            let view = view_of(turning, pitch * scale, degrees);
            let (turned, norm) = (spectrum(&fft, &view), view.energy().sqrt());
            for (half, still) in spectra.iter().enumerate() {
                let found = fft.correlate(still, &turned).peaks(PEAK_SHARE).into_iter();
                peaks.extend(found.map(|(height, shift)| (f64::from(height / norm), (degrees, half, shift))));
            }
        }

        // The grid wraps round, so a peak stands for several shifts: score each on its true overlap.
        let [width, height] = fft.size().map(|side| side as isize);
        for (degrees, half, [x, y]) in best_first(peaks).take(PEAKS_A_SCALE) {
            let view = view_of(turning, pitch * scale, degrees);
            let shifts = [[x, y], [x - width, y], [x, y - height], [x - width, y - height]];
            let scored = shifts.map(|shift| (halves[half].significance(&view, shift), shift));
            let (score, shift) = scored.into_iter().fold(scored[0], |a, b| if b.0 > a.0 { b } else { a });
            let (sign, degrees) =
                if half + 1 < halves.len() { (-1.0, degrees + 180.0) } else { (1.0, degrees) };
            let signs = [if self.mirrored { -sign } else { sign }, sign];
            let from =
                [0, 1].map(|axis| halves[half].centre[axis] + signs[axis] * pitch * shift[axis] as f64);
            let matrix = Pose { from, to: view.centre, degrees, scale, mirrored: self.mirrored }.matrix();
            guesses.extend(
                if is_swapped { matrix.inverse() } else { Some(matrix) }.map(|matrix| (score, matrix)),
            );
        }
    }
}

fn spectrum(fft: &Fft, view: &TurnedField) -> ComplexGrid {
    let mut grid = fft.zeros();
    for (y, row) in view.rows() {
        for (x, &cell) in (-view.reach[0]..).zip(row) {
            grid.add(x, y, cell);
        }
    }
    fft.forward(grid)
}
