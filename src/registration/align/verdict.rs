//! Decides whether a match may be called right.

use super::geometry::Rect;
use super::grid::{Effort, Match};
use super::pair::{FINE, Pair, ROUGH};
use crate::registration::{Matrix, Model};

/// The evidence from which a match is more than chance. The best of a whole search over unrelated
/// images stays under it.
pub const ENOUGH_EVIDENCE: f64 = 8.0;

/// No answer may be this many pixels off.
const TOLERANCE: f64 = 3.0;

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
    pub evidence: f64,
}

impl Verdict {
    pub const fn refusal(doubt: Reason) -> Self {
        Self { confidence: 0.0, matrix: Matrix::IDENTITY, doubt, evidence: 0.0 }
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
    let Some(found) = pair.refine(guess, model, side, FINE) else {
        return Verdict::refusal(Reason::Unrelated);
    };
    let mut verdict =
        Verdict { confidence: 1.0, matrix: found.matrix, doubt: Reason::Unrelated, evidence: found.evidence };
    let scale = pair.overlap(&found.matrix).map_or(f64::NAN, |overlap| overlap.pose.scale);
    if model != Model::Projective {
        let light = Effort { tiles: ROUGH.tiles, ..FINE };
        if let Some(free) = pair.refine(guess, Model::Projective, side, light) {
            if free.evidence > ENOUGH_EVIDENCE && (free.level != found.level || free.quality > found.quality)
            {
                let gap = pair.fixed.whole.gap(&found.matrix, &free.matrix);
                verdict.test((gap - 3.0 * free.error * scale) / (0.75 * TOLERANCE), Reason::Model);
                verdict.evidence = verdict.evidence.max(free.evidence);
            }
        }
    }
    verdict.test(ENOUGH_EVIDENCE / found.evidence.max(0.0), Reason::Unrelated);
    verdict.test(3.0 * found.error * scale / TOLERANCE, Reason::Ambiguous);
    verdict.test(
        f64::from(pair.fixed.whole.gap(&found.matrix, &found.matrix).is_infinite()) * 2.0,
        Reason::Model,
    );
    if verdict.is_accepted() && found.quality < 0.7 {
        verdict.test(dissent(pair, &found), Reason::Model);
    }
    verdict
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
            against += f64::from(part.region.gap(&own.matrix, &found.matrix) > TOLERANCE);
        }
    }
    against / (0.35 * heard + 0.5)
}
