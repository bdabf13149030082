//! Tells a move from an outline that grows or shrinks, as it does from one slice of a volume to the next.
//!
//! No shift lays such an outline on the last one, so the best shift matches one side of it, and is off by all that the
//! outline has changed. Here the outline may also stretch. Its middle then shows how far the frame has moved.

use super::cross_correlation::BACKGROUND;
use super::frame::Frame;
use super::lucas_kanade::{Growth, measure};
use super::refine::refine_motion;
use super::tracker::{Match, SAME_SCENE, SLIGHT, Tracker};
use crate::align::holds_throughout;
use crate::filters::{blur, high_pass};
use crate::geometry::{Matrix, Model, Point, distance, restrict_to};
use crate::raster::{Image, or_zero};
use crate::resampling::resample_cubic;
use crate::statistics::mean_and_deviation;

/// The blurs, in coarse pixels, at which the stretch is fitted in turn. The first joins outlines that lie apart.
const BLURS: [f64; 3] = [4.0, 2.0, 0.0];
/// Under this correlation, the frames differ in more than the size of their outlines.
const ALIKE: f64 = 0.5;
/// A slice that tracking has refused must correlate this well. Neighbouring slices of a head reach about 0.85.
const PLAINLY_ALIKE: f64 = 0.75;
/// An outline has changed only if it has grown or shrunk by this many pixels.
const VISIBLE_CHANGE: f64 = 1.0;
/// Such a change makes the parts of a frame disagree, and so gives a standard error of over this many pixels.
const PARTS_AGREE: f64 = 0.25;
/// That change, or a turn, must explain this share of what is uncorrelated without it.
const EXPLAINED: f64 = 0.15;

/// What a frame's outline says of its motion.
pub struct OutlineMatch {
    pub found: Match,
    /// Whether the outline has plainly grown or shrunk.
    pub has_changed: bool,
}

/// The match of a clean frame whose outline has changed. `tracked` is what tracking found, if anything.
///
/// An outline that changes may lean as far as it grows, so a shorter move is not made, and the `last` motion is kept.
pub fn match_by_outline(
    tracker: &Tracker,
    template: &Frame,
    frame: &Frame,
    tracked: Option<&Match>,
    last: &Matrix,
) -> Option<OutlineMatch> {
    let are_slices = tracker.motions.are_slices;
    let model = tracked.map_or(tracker.model, |tracked| tracked.model);
    let is_inexact = |tracked: &Match| {
        tracked.correlation < SAME_SCENE || tracker.is_changing && tracked.own_error() > PARTS_AGREE
    };
    let may_have_changed = tracked
        .map_or(are_slices, |tracked| tracked.aligned.is_some() && (are_slices || is_inexact(tracked)));
    if !may_have_changed || frame.is_noisy() || model > Model::Rigid {
        return None;
    }
    let starts = Vec::from_iter(tracked.map(|tracked| tracked.matrix).into_iter().chain([*last]));
    let least = if tracked.is_some() { ALIKE } else { PLAINLY_ALIKE };
    let outline = Outline::fit(template, frame, &starts).filter(|fit| fit.correlation > least)?;
    let (change, correlation) = (outline.change(model), outline.correlation);
    let explains = |better: f64, worse: f64| better - worse > EXPLAINED * (1.0 - worse);
    let under = |matrix: &Matrix| correlation_under(template, frame, matrix);
    let unstretched = under(&starts[0]);
    let has_changed = change > VISIBLE_CHANGE && explains(correlation, unstretched);
    // A blurred slice changes its size without a gain in correlation.
    let is_changed_slice = are_slices && change > VISIBLE_CHANGE && !explains(unstretched, correlation);
    // Fine detail that stays in place proves tracking right, and detail that stretches too proves a zoom.
    let holds = |matrix: &Matrix| holds_throughout(&template.fine, &frame.fine, matrix);
    let is_tracking_right = |tracked: &Match| {
        !(has_changed || is_changed_slice)
            || holds(&tracked.matrix)
            || !are_slices && holds(&outline.stretched)
    };
    if tracked.is_some_and(is_tracking_right) {
        return None;
    }
    // A stretch can turn an ellipse into itself, so any turn is tracking's, and must earn its place.
    let [shifted, turned] = [last, &starts[0]].map(|matrix| outline.centred(matrix));
    let moved =
        if model == Model::Rigid && explains(under(&turned), under(&shifted)) { turned } else { shifted };
    let matrix = if outline.distance_between(&moved, last) > change + SLIGHT { moved } else { *last };
    // A lean that is anything up to the change has about half of that as its standard deviation.
    let error = tracked.map_or(0.0, Match::own_error).max(change / 2.0);
    let found = Match {
        confidence: tracked.map_or(correlation, |tracked| tracked.confidence),
        error,
        regional_error: error,
        aligned: Some(resample_cubic(&frame.fine, template.fine.size(), &matrix)),
        correlation,
        ..Match::exact(matrix, model)
    };
    Some(OutlineMatch { found, has_changed })
}

/// How a frame's broad shapes lie on the template's. Lengths are in fine pixels.
struct Outline {
    /// The affine motion that fits best.
    stretched: Matrix,
    /// The middle of the template's detail.
    middle: Point,
    /// How well the detail correlates under the affine motion.
    correlation: f64,
    /// The places of the template's detail, each with its share of the power.
    detail: Vec<(Point, f64)>,
}

impl Outline {
    /// Fits from each of the `starts`, and keeps the best.
    fn fit(template: &Frame, frame: &Frame, starts: &[Matrix]) -> Option<Self> {
        let blurred = BLURS.map(|sigma| [template, frame].map(|image| blur(&image.coarse, sigma)));
        let fit = |start: &Matrix| {
            let mut matrix = start.rescaled(template.step.recip());
            for [template, frame] in &blurred {
                matrix = refine_motion(template, frame, matrix, Model::Affine, Growth::NONE)?.0.matrix;
            }
            let matrix = matrix.rescaled(template.step);
            Some((correlation_under(template, frame, &matrix), matrix))
        };
        let (correlation, stretched) = starts.iter().filter_map(fit).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let detail = places_of_detail(&template.coarse, template.step);
        let middle = [0, 1].map(|axis| detail.iter().map(|(place, share)| share * place[axis]).sum());
        Some(Self { stretched, middle, correlation, detail })
    }

    /// How far the outline has grown or shrunk, beyond what a motion of `model` can follow.
    fn change(&self, model: Model) -> f64 {
        self.distance_between(&self.stretched, &restrict_to(&self.stretched, model, self.middle))
    }

    /// `matrix`, shifted so that it takes the middle to where the affine motion does.
    fn centred(&self, matrix: &Matrix) -> Matrix {
        let [from, to] = [matrix, &self.stretched].map(|matrix| matrix.apply(self.middle));
        matrix.then(&Matrix::translation([to[0] - from[0], to[1] - from[1]]))
    }

    /// The root mean square distance between where two motions take the detail.
    fn distance_between(&self, a: &Matrix, b: &Matrix) -> f64 {
        let square =
            |&(place, share): &(Point, f64)| share * distance(a.apply(place), b.apply(place)).powi(2);
        self.detail.iter().map(square).sum::<f64>().sqrt()
    }
}

/// How well the detail of `frame` correlates with the template's under `matrix`.
fn correlation_under(template: &Frame, frame: &Frame, matrix: &Matrix) -> f64 {
    let laid = resample_cubic(&frame.fine, template.fine.size(), matrix);
    measure(&template.fine, &laid).map_or(0.0, |measured| measured.correlation)
}

/// The pixels of a `coarse` image as places in the fine one, each with its share of the detail.
fn places_of_detail(coarse: &Image, step: f64) -> Vec<(Point, f64)> {
    /// Detail over so many standard deviations counts alike, or else the middle would lie towards the brighter side.
    const CLIP: f32 = 2.0;
    let detail = high_pass(coarse, BACKGROUND);
    let clear = (CLIP * mean_and_deviation(detail.data()).1).powi(2);
    let powers = || detail.data().iter().map(|&value| f64::from(or_zero(value * value).min(clear)));
    let total: f64 = powers().sum();
    let place =
        |at: usize| [at % coarse.width(), at / coarse.width()].map(|index| (index as f64 + 0.5) * step - 0.5);
    powers().enumerate().map(|(at, power)| (place(at), power / total)).collect()
}
