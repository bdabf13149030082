//! Finds the smooth bend of each frame, once its matrix is known.
//!
//! Frames are compared with the mean of those that were bent before, which is both sharp and free of noise. How stiff
//! the bends are is chosen from the first frames by cross-validation, so noise alone bends a frame very little.

use super::frame::Frame;
use super::lucas_kanade::{TILE, measure};
use super::template::Template;
use crate::fitting::{Constraint, solve_bend};
use crate::geometry::{Bend, Matrix, Rect, Transform, distance};
use crate::raster::Image;
use crate::resampling::{resample_cubic, resample_linear};

/// The grid has at most about this many cells along a side, and at least two tiles along each cell.
const MOST_CELLS: f64 = 16.0;
/// The weights of the frame against the grid's stiffness that are tried. Each halves the bend that noise can make.
const WEIGHTS: [f64; 8] = [4.0, 1.0, 0.25, 0.06, 0.015, 4e-3, 1e-3, 2.5e-4];
/// The weight until one has been chosen. It is stiff, since the first mean is blurred.
const FIRST_WEIGHT: f64 = WEIGHTS[3];
/// The first frames are bent onto the mean of the others this many times. The weight is chosen after the first.
const ROUNDS: usize = 3;
/// So many frames are enough to choose the weight.
const FRAMES_TO_CHOOSE: usize = 8;

/// A frame, and the matrix that takes the reference's fine pixels to its own.
pub type Placed<'a> = (&'a Frame, Matrix);

/// Whether the last of some frames is still about as like the first as the second is. Serial sections are not.
pub fn is_one_scene(frames: &[Placed]) -> bool {
    /// The share of the correlation that must be left.
    const LEFT: f64 = 0.4;
    let size = frames[0].0.coarse.size();
    let laid = |index: usize| {
        let (frame, matrix) = frames[index];
        resample_cubic(&frame.coarse, size, &matrix.rescaled(frame.step.recip()))
    };
    let likeness = |index| measure(&laid(0), &laid(index)).map_or(0.0, |measured| measured.correlation);
    likeness(frames.len() - 1) > LEFT * likeness(1)
}

/// Bends frames onto the reference.
pub struct Bender {
    flat: Bend,
    weight: f64,
    template: Template,
    /// The template as it was near the reference.
    keyframe: Template,
}

impl Bender {
    /// Starts from the reference alone.
    pub fn new(reference: &Frame) -> Self {
        let (size, mut template) = (reference.fine.size(), Template::new(&reference.fine));
        template.update(&reference.fine);
        let spacing = (size[0].max(size[1]) as f64 / MOST_CELLS).max(2.0 * TILE as f64);
        Self { flat: Bend::flat(size, spacing), weight: FIRST_WEIGHT, keyframe: template.clone(), template }
    }

    /// The bend that moves nothing.
    pub fn flat(&self) -> Bend {
        self.flat.clone()
    }

    /// Prepares for a frame beside the reference.
    pub fn return_to_keyframe(&mut self) {
        if self.template.has_changed {
            self.template = self.keyframe.clone();
        }
    }

    /// The bend of one frame, which is then added to the mean.
    pub fn follow(&mut self, placed: Placed) -> Bend {
        let bend = self.fit(placed, self.flat());
        self.template.update(&self.bent(placed, &bend));
        bend
    }

    /// The bends of the first frames of a scene that stays the same. The one at `reference` is not bent.
    pub fn start(&mut self, frames: &[Placed], reference: usize) -> Vec<Bend> {
        let mut bends = vec![self.flat(); frames.len()];
        let mut images = self.restart_from(frames, &bends);
        for round in 0..ROUNDS {
            let mut scores = [0.0; WEIGHTS.len()];
            for (index, ((&placed, bend), image)) in
                frames.iter().zip(&mut bends).zip(&mut images).enumerate()
            {
                self.template.remove(image);
                *bend = self.fit(placed, bend.clone());
                *image = self.bent(placed, bend);
                if round == 0 && index < FRAMES_TO_CHOOSE {
                    let constraints = constraints(self.template.image(), image, bend, 1.0);
                    scores =
                        std::array::from_fn(|k| scores[k] + self.held_out_gain(&constraints, WEIGHTS[k]));
                }
                self.template.add(image);
            }
            if round == 0 {
                self.weight = scores
                    .into_iter()
                    .zip(WEIGHTS)
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .map_or(FIRST_WEIGHT, |best| best.1);
            }
        }
        // The mean has the frames' average shape, and the results must have the reference's.
        let own = Transform { matrix: Matrix::IDENTITY, bend: Some(bends[reference].clone()) };
        bends = bends.iter().map(|bend| self.after_undoing(&own, bend)).collect();
        bends[reference] = self.flat();
        self.restart_from(frames, &bends);
        self.keyframe = self.template.clone();
        bends
    }

    /// Makes the template the mean of these frames, and gives each as it went into that.
    fn restart_from(&mut self, frames: &[Placed], bends: &[Bend]) -> Vec<Image> {
        let images: Vec<Image> =
            frames.iter().zip(bends).map(|(&placed, bend)| self.bent(placed, bend)).collect();
        self.template = Template::new(self.template.image());
        images.iter().for_each(|image| self.template.add(image));
        images
    }

    fn bent(&self, (frame, matrix): Placed, bend: &Bend) -> Image {
        resample_linear(&frame.fine, self.template.image().size(), &Matrix::IDENTITY, Some(bend), &matrix)
    }

    /// Improves `bend` by Gauss-Newton steps, on coarse copies and then on the images themselves.
    fn fit(&self, placed: Placed, mut bend: Bend) -> Bend {
        /// Coarse steps bring a bend of some pixels within reach of the fine ones.
        const COARSE_STEPS: usize = 2;
        const MOST_FINE_STEPS: usize = 5;
        /// Steps end once the control points move by less than this many pixels on average.
        const CONVERGED: f64 = 0.1;
        let step = placed.0.step.max(2.0);
        let coarse = self.template.frame(step).coarse;
        for _ in 0..COARSE_STEPS {
            let frame = Frame::of_smooth(self.bent(placed, &bend), step).coarse;
            bend = solve_bend(bend.clone(), &constraints(&coarse, &frame, &bend, step), self.weight);
        }
        for _ in 0..MOST_FINE_STEPS {
            let constraints = constraints(self.template.image(), &self.bent(placed, &bend), &bend, 1.0);
            let next = solve_bend(bend.clone(), &constraints, self.weight);
            let moved: f64 = next.shifts.iter().zip(&bend.shifts).map(|(&a, &b)| distance(a, b)).sum();
            bend = next;
            if moved < CONVERGED * bend.shifts.len() as f64 {
                break;
            }
        }
        bend
    }

    /// How well a bend that is fitted to the black squares of a chessboard of tiles suits the white, and the reverse.
    fn held_out_gain(&self, constraints: &[Constraint], weight: f64) -> f64 {
        let is_black =
            |one: &Constraint| (one.at[0] as usize / TILE + one.at[1] as usize / TILE).is_multiple_of(2);
        let (black, white): (Vec<_>, Vec<_>) = constraints.iter().copied().partition(is_black);
        let gain = |fitted: &[Constraint], held_out: &[Constraint]| {
            let bend = solve_bend(self.flat(), fitted, weight);
            held_out.iter().map(|one| one.gain(bend.at(one.at))).sum::<f64>()
        };
        gain(&black, &white) + gain(&white, &black)
    }

    /// The bend that undoes `first`, and then does `bend`.
    fn after_undoing(&self, first: &Transform, bend: &Bend) -> Bend {
        /// The places are exact, so they far outweigh the stiffness. There are about three to a cell.
        const EXACT: f64 = 1e3;
        let places =
            Rect::of_image(self.template.image().size()).lattice(3 * self.flat.columns.max(self.flat.rows));
        let constraint = |point: [f64; 2]| {
            let [dx, dy] = bend.at(point);
            Constraint::towards(first.map(point), [point[0] + dx, point[1] + dy], 1.0)
        };
        solve_bend(self.flat(), &Vec::from_iter(places.map(constraint)), EXACT)
    }
}

/// What the tiles ask of the whole bend, given a `frame` that has been through `bend`. A pixel of both images is
/// `step` fine ones wide.
fn constraints(template: &Image, frame: &Image, bend: &Bend, step: f64) -> Vec<Constraint> {
    let in_fine_pixels = |Constraint { at, hessian, gradient }| {
        let at = Matrix::zoom(step).apply(at);
        let (hessian, gradient) =
            (hessian.map(|entry| entry / (step * step)), gradient.map(|slope| slope / step));
        Constraint { at, hessian, gradient }.offset_by(bend.at(at))
    };
    measure(template, frame)
        .map_or_else(Vec::new, |measured| measured.likelihoods().map(in_fine_pixels).collect())
}
