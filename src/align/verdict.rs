//! Decides whether a match may be called right.

use super::geometry::Rect;
use super::grid::{Effort, Grid, Match, TOLERANCE};
use super::pair::{FINE, Pair, ROUGH};
use super::survey::{Support, advantage};
use crate::registration::{Matrix, Model};

/// The evidence from which a match deserves to be taken seriously.
pub const ENOUGH_EVIDENCE: f64 = 8.0;

/// A rival that does this well, as a share of the best, leaves the choice open.
pub const CLOSE_RIVAL: f64 = 0.75;

/// Why two images were not aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// One image has a single shade, or no data.
    Blank,
    /// No motion makes the images agree more than chance would.
    Unrelated,
    /// Several motions fit about as well, or the detail is too faint to settle on one.
    Ambiguous,
    /// The images show the same thing, but the model cannot bring them within three pixels.
    Model,
}

/// The outcome for one candidate motion.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// From 0 to 1. The motion is accepted from a half.
    pub confidence: f64,
    /// The motion, or what speaks most against it.
    pub matrix: Matrix,
    pub doubt: Reason,
    /// See [`Match::evidence`].
    pub evidence: f64,
    pub support: Support,
}

impl Verdict {
    pub const fn refusal(doubt: Reason) -> Self {
        Self { confidence: 0.0, matrix: Matrix::IDENTITY, doubt, evidence: 0.0, support: Support::NONE }
    }

    pub fn is_accepted(&self) -> bool {
        self.confidence >= 0.5
    }

    /// Applies one more test, which is passed if `risk` is under 1. Confidence is that of the worst test,
    /// and the doubt is the first test that fails.
    pub fn test(&mut self, risk: f64, doubt: Reason) {
        let confidence = if risk.is_nan() { 0.0 } else { 1.0 / (1.0 + risk.max(0.0).powi(3)) };
        if self.is_accepted() {
            self.doubt = doubt;
        }
        self.confidence = self.confidence.min(confidence);
    }
}

/// Refines `guess`, which is good at a resolution of `side`, and puts it to every test but that of rivals.
pub fn judge(pair: &Pair, guess: &Matrix, model: Model, side: f64) -> Verdict {
    let Some(found) = pair.refine(guess, model, side, FINE).filter(|found| !is_overlay(pair, found)) else {
        return Verdict::refusal(Reason::Unrelated);
    };
    let Match { matrix, evidence, .. } = found;
    let support = Support::of(pair, &matrix);
    let mut verdict = Verdict { confidence: 1.0, matrix, doubt: Reason::Unrelated, evidence, support };
    let scale = pair.overlap(&matrix).map_or(f64::NAN, |overlap| overlap.pose.scale);
    let light = Effort { tiles: ROUGH.tiles, ..FINE };
    if model != Model::Projective
        && let Some(free) = pair.refine(guess, Model::Projective, side, light)
    {
        let risk =
            (pair.fixed.whole.gap(&matrix, &free.matrix) - 3.0 * free.error * scale) / (0.75 * TOLERANCE);
        if risk > 0.5
            && advantage(pair, free.level, &free.matrix, &matrix) > 2.0
            && Support::of(pair, &free.matrix).risk() < 1.0
        {
            verdict.test(risk, Reason::Model);
            verdict.evidence = evidence.max(free.evidence);
        }
    }
    verdict.test(support.risk(), Reason::Unrelated);
    verdict.test(support.risk_of_chance().min(ENOUGH_EVIDENCE / evidence.max(0.0)), Reason::Unrelated);
    verdict.test(3.0 * found.error * scale / TOLERANCE, Reason::Ambiguous);
    // The standard error trusts each tile's slopes. Along an edge they are noise, so the claim is tried.
    if verdict.is_accepted() && found.error * scale > 0.1 {
        for neighbour in &found.neighbours {
            let levels = (found.level..pair.fixed.pyramid.levels.len()).step_by(2).take(3);
            let lead = levels.map(|level| advantage(pair, level, &matrix, neighbour)).fold(0.0, f64::max);
            verdict.test(1.2 / lead, Reason::Ambiguous);
        }
    }
    if pair.fixed.whole.lattice(2).any(|corner| matrix.apply(corner)[0].is_nan()) {
        verdict.test(f64::INFINITY, Reason::Model);
    }
    if verdict.is_accepted() && !support.is_clean() {
        verdict.test(dissent(pair, &found), Reason::Model);
    }
    if verdict.is_accepted() && support.discord > 0.7 {
        // The bar is lower than for rivals, since the search has picked the luckiest of the repeats.
        verdict.test(echo(pair, &matrix, support.level) / 0.65, Reason::Unrelated);
    }
    verdict
}

/// Whether all that matches is what was put on both pictures: a date, a scale or a mask in the margins, or a
/// watermark across the middle.
pub fn is_overlay(pair: &Pair, found: &Match) -> bool {
    let whole = pair.fixed.whole;
    let is_unmoved = whole.gap(&found.matrix, &Matrix::IDENTITY) < 1.0;
    if !is_unmoved {
        return false;
    }
    let within = |low, high| {
        Support::of(
            &Pair { region: Rect { low: whole.at(low), high: whole.at(high) }, ..*pair },
            &found.matrix,
        )
    };
    let all = Support::of(pair, &found.matrix);
    let is_in_margins = || within([0.17; 2], [0.83; 2]).risk() > 1.4;
    // A faint but true match is spread out, so each of these bands has about half the significance of all.
    let is_silent = |top: f64| within([0.0, top], [1.0, top + 0.3]).significance < 0.36 * all.significance;
    let is_watermark = || all.discord > 0.6 && is_silent(0.0) && is_silent(0.7);
    !all.is_clean() && (is_in_margins() || is_watermark())
}

/// How well the best shift a few pixels away does, as a share of how `matrix` does.
///
/// Unrelated pictures may share a fine lattice, such as a halftone screen, whose repeats no sweep resolves.
fn echo(pair: &Pair, matrix: &Matrix, level: usize) -> f64 {
    let Some(overlap) = pair.overlap(matrix) else { return f64::INFINITY };
    let grid = Grid::new(pair, &overlap, level, Effort { iterations: 3, ..ROUGH });
    let step = pair.fixed.pyramid.levels[level].step;
    let settle = |[x, y]: [f64; 2]| {
        let shift = Matrix([[1.0, 0.0, x * step], [0.0, 1.0, y * step], [0.0, 0.0, 1.0]]);
        grid.align(shift.then(matrix), Model::Translation)
    };
    let echoes = Rect { low: [6.0; 2], high: [12.0; 2] }.lattice(4).filter_map(settle);
    echoes.map(|echo| echo.quality).fold(0.0, f64::max)
        / settle([0.0; 2]).map_or(0.0, |own| own.quality.max(0.0))
}

/// Lets each part of the overlap find its own shift. Over 1 if many go their own way, as under parallax.
fn dissent(pair: &Pair, found: &Match) -> f64 {
    const PARTS: usize = 3;
    let Some(overlap) = pair.overlap(&found.matrix) else { return f64::INFINITY };
    let (mut heard, mut against) = (0.0, 0.0);
    for part in 0..PARTS * PARTS {
        let corner = |end: usize| {
            overlap.rect.at([part % PARTS, part / PARTS].map(|k| (k + end) as f64 / PARTS as f64))
        };
        let part = Pair { region: Rect { low: corner(0), high: corner(1) }, ..*pair };
        let effort = Effort { tiles: 100, ..ROUGH };
        let Some(own) = part.refine(&found.matrix, Model::Affine, 32.0, effort) else { continue };
        if own.evidence > 0.75 * ENOUGH_EVIDENCE {
            heard += 1.0;
            against += f64::from(
                part.region.gap(&own.matrix, &found.matrix) > TOLERANCE
                    && advantage(&part, own.level, &own.matrix, &found.matrix) > 3.0,
            );
        }
    }
    against / (0.35 * heard + 0.5)
}
