//! The exhaustive search: for every turn and scale, the best shifts of the edge fields, by FFT.
//!
//! It needs no corners, and adds up agreement too faint for any one place to show.

use super::guess::Guess;
use crate::align::prepare::{Prepared, PreparedPair, TurnedField};
use crate::filters::fft::{ComplexGrid, Fft};
use crate::geometry::{Model, Pose};
use crate::statistics::best_first;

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

    /// The most promising motions at each scale.
    pub fn guesses(&self, pair: &PreparedPair) -> Vec<Guess> {
        /// Neighbouring scales change the side by this many cells, and so move each rim by about two.
        const CELLS_A_STEP: f64 = 4.4;
        let steps = (self.scale_range.ln() * self.side / CELLS_A_STEP).ceil() as i32;
        let factor = |step: i32| (self.scale_range.ln() * f64::from(step) / f64::from(steps.max(1))).exp();
        (-steps..=steps).flat_map(|step| self.at_scale(pair, self.scale * factor(step))).collect()
    }

    /// Holds the image that covers more ground still, and turns the other over it.
    fn at_scale(&self, &PreparedPair { fixed, moving, .. }: &PreparedPair, scale: f64) -> Vec<Guess> {
        if moving.whole.area() <= fixed.whole.area() * scale * scale {
            return Self { scale, ..*self }.turn_over(fixed, moving);
        }
        let degrees = if self.mirrored { self.degrees } else { -self.degrees };
        let guesses = Self { scale: 1.0 / scale, degrees, ..*self }.turn_over(moving, fixed);
        guesses
            .into_iter()
            .filter_map(|guess| Some(Guess { matrix: guess.matrix.inverse()?, ..guess }))
            .collect()
    }

    /// The side of a cell in pixels of the `still` image, and the transform for it. `None` if the `turning` image
    /// would be only a sliver.
    fn grid(&self, still: &Prepared, turning: &Prepared) -> Option<(f64, Fft)> {
        /// The turning image should be the first count of cells across its narrower side, and must be the second.
        const WANTED_CELLS: f64 = 10.0;
        const LEAST_CELLS: f64 = 5.0;
        /// The grid need hold only this share of the still image. The rest wraps round, which beats doubling the grid.
        const HELD_SHARE: f64 = 0.9;
        /// The factor by which cells grow until the grid is small enough.
        const COARSER: f64 = 1.05;
        let narrowest = turning.whole.size()[0].min(turning.whole.size()[1]);
        let finest = still.finest_step().max(turning.finest_step() / self.scale);
        let mut pitch = ((turning.whole.area().sqrt() / self.side).min(narrowest / WANTED_CELLS)
            / self.scale)
            .max(finest);
        let size = |pitch: f64| {
            still.whole.size().map(|length| ((length / pitch * HELD_SHARE) as usize).next_power_of_two())
        };
        while size(pitch)[0] * size(pitch)[1] > self.cells {
            pitch *= COARSER;
        }
        (narrowest >= LEAST_CELLS * pitch * self.scale).then(|| (pitch, Fft::new(size(pitch))))
    }

    /// The motions from `still` to `turning` at the sweep's middle scale alone.
    fn turn_over(&self, still: &Prepared, turning: &Prepared) -> Vec<Guess> {
        let Some((pitch, fft)) = self.grid(still, turning) else { return Vec::new() };
        let (scale, mirrored) = (self.scale, self.mirrored);
        let upright = view_of(still, pitch, 0.0);
        let upright = if mirrored { upright.mirrored() } else { upright };
        // One turned view serves two angles, against the still one and its half turn.
        let halves =
            if self.turn_range < 180.0 { vec![upright] } else { vec![upright.half_turned(), upright] };
        let spectra: Vec<ComplexGrid> = halves.iter().map(|view| view.spectrum(&fft)).collect();
        // Neighbouring turns move the middle of a square's sides by two cells.
        let [turning_width, turning_height] = turning.whole.size();
        let radius = turning_width.hypot(turning_height) / (pitch * scale) / 8.0_f64.sqrt();
        let range = self.turn_range.min(90.0);
        let steps = (range.to_radians() * radius.min(2.0 * self.side) / 2.0).ceil() as i32;

        let mut peaks = Vec::new();
        for step in -steps..steps + i32::from(halves.len() == 1) {
            let degrees = self.degrees + range * f64::from(step) / f64::from(steps.max(1));
            let view = view_of(turning, pitch * scale, degrees);
            let (turned, norm) = (view.spectrum(&fft), view.energy().sqrt());
            for (half, still) in spectra.iter().enumerate() {
                let found = fft.correlate(still, &turned).peaks(PEAK_SHARE).into_iter();
                peaks.extend(found.map(|(height, shift)| (f64::from(height / norm), (degrees, half, shift))));
            }
        }

        // The grid wraps round, so a peak stands for four shifts. Each is scored on its true overlap.
        let [width, height] = fft.size().map(|side| side as isize);
        let guess = |(degrees, half, [x, y]): (f64, usize, [isize; 2])| {
            let view = view_of(turning, pitch * scale, degrees);
            let shifts = [[x, y], [x - width, y], [x, y - height], [x - width, y - height]];
            let scored = shifts.map(|shift| (halves[half].significance(&view, shift), shift));
            let (score, shift) = scored.into_iter().fold(scored[0], |a, b| if b.0 > a.0 { b } else { a });
            let (sign, degrees) =
                if half + 1 < halves.len() { (-1.0, degrees + 180.0) } else { (1.0, degrees) };
            let signs = [if mirrored { -sign } else { sign }, sign];
            let from =
                [0, 1].map(|axis| halves[half].centre[axis] + signs[axis] * pitch * shift[axis] as f64);
            Guess { score, matrix: Pose { from, to: view.centre, degrees, scale, mirrored }.matrix() }
        };
        best_first(peaks).take(PEAKS_A_SCALE).map(guess).collect()
    }
}
