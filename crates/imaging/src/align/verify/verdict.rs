//! The outcome of the tests so far.
//!
//! Each test gives a *risk*: what it measured over its threshold, so that a risk of at most 1 passes.

use crate::align::prepare::PreparedPair;
use crate::align::result::Reason;
use crate::align::thresholds::{CONCLUSIVE_EVIDENCE, DECISIVE_MARGIN, SIGNIFICANT_EVIDENCE};
use crate::geometry::{Matrix, Model, mean_distance};

/// The outcome for one motion.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The motion, unless nothing was found at all.
    pub best: Option<Answer>,
    /// The other motions that do about as well.
    pub rivals: Vec<Matrix>,
    /// How much of the overlap matches.
    pub extent: Extent,
    /// Whether the motion matches so well that a finer look could add nothing.
    pub is_obvious: bool,
    /// The highest risk of any test.
    risk: f64,
    /// The risk of the test of chance.
    chance: f64,
    /// What the first test that failed means.
    reason: Option<Reason>,
}

/// How much of the detail in the overlap matches.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    All,
    Most,
    /// Some of it, all over the overlap. A mirror does not count as such, since many things are roughly symmetric.
    Scattered,
    Part,
}

/// A motion, as exact as it can be made.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    pub matrix: Matrix,
    pub model: Model,
    /// How far the images still disagree, in pixels of the fixed image.
    pub residual: f64,
    /// The level of the fixed image at which the blocks match best.
    pub level: usize,
}

impl Verdict {
    /// The verdict when no motion was found.
    pub const UNRELATED: Self = Self {
        best: None,
        rivals: Vec::new(),
        extent: Extent::Part,
        is_obvious: false,
        risk: f64::INFINITY,
        chance: f64::INFINITY,
        reason: Some(Reason::Unrelated),
    };

    /// The verdict after the test of `chance` alone, which always comes first.
    pub fn new(answer: Answer, chance: f64) -> Self {
        let mut verdict = Self { best: Some(answer), risk: 0.0, chance, reason: None, ..Self::UNRELATED };
        verdict.test(chance, Reason::Unrelated);
        verdict
    }

    /// Records the `risk` of one more test, and the `reason` for refusing if it is the first to fail.
    pub fn test(&mut self, risk: f64, reason: Reason) {
        let risk = if risk.is_nan() { f64::INFINITY } else { risk.max(0.0) };
        self.reason = self.reason.or((risk > 1.0).then_some(reason));
        self.risk = self.risk.max(risk);
    }

    /// Refuses the motion on grounds that have no degree, and so leave no confidence. An earlier reason stands.
    pub fn refuse(&mut self, reason: Reason) {
        self.reason = self.reason.or(Some(reason));
        self.risk = f64::INFINITY;
    }

    /// Why the motion is refused, if it is.
    pub fn reason(&self) -> Option<Reason> {
        self.reason
    }

    /// The highest risk of any test.
    pub fn risk(&self) -> f64 {
        self.risk
    }

    /// The risk of the test of chance.
    pub fn chance(&self) -> f64 {
        self.chance
    }

    /// From 0 to 1, and at least a half exactly if every test was passed. Half the risk that passes gives about 0.9.
    pub fn confidence(&self) -> f64 {
        1.0 / (1.0 + self.risk.powi(3))
    }

    /// Whether the images are surely related.
    pub fn is_far_beyond_chance(&self) -> bool {
        self.chance < 1.0 / DECISIVE_MARGIN
    }

    /// Whether the evidence is so great that it needs no check by another method.
    pub fn is_conclusive(&self) -> bool {
        self.chance < SIGNIFICANT_EVIDENCE / CONCLUSIVE_EVIDENCE
    }

    /// Whether the images are surely related as found, so that no more searching would change the verdict.
    pub fn is_beyond_doubt(&self) -> bool {
        self.is_far_beyond_chance() && self.reason != Some(Reason::Ambiguous)
    }

    /// The same verdict for the images of `pair` the other way round.
    pub fn inverted(self, pair: &PreparedPair) -> Self {
        let invert = |best: Answer| {
            let scale = pair.overlap(&best.matrix).map_or(f64::NAN, |overlap| overlap.pose.scale);
            let level = pair.moving.pyramid.nearest(pair.step(best.level) * scale);
            Some(Answer { matrix: best.matrix.inverse()?, residual: best.residual * scale, level, ..best })
        };
        let rivals = self.rivals.iter().filter_map(Matrix::inverse).collect();
        self.best.and_then(invert).map_or(Self::UNRELATED, |best| Self { best: Some(best), rivals, ..self })
    }

    /// Gives a distant rival as the reason, even if the fit is poor too, since no better model would settle that choice.
    pub fn put_distant_rivals_first(&mut self, pair: &PreparedPair) {
        if !self.may_be_one_scene(pair) {
            self.reason = Some(Reason::Ambiguous);
        }
    }

    /// Whether the best motion and all its rivals may be the parts of one bent scene.
    ///
    /// Such parts come close to each other somewhere. A repeat or a reflection of the scene lies far off.
    pub fn may_be_one_scene(&self, pair: &PreparedPair) -> bool {
        /// As a share of the overlap's side. It is more than a cell of the bend's grid.
        const CLOSE: f64 = 0.1;
        let Some(best) = self.best.map(|best| best.matrix) else { return true };
        let Some(overlap) = pair.overlap(&best) else { return true };
        self.rivals.iter().all(|rival| {
            rival.is_mirrored() == overlap.pose.mirrored
                && overlap
                    .rect
                    .lattice(4)
                    .any(|point| mean_distance(&[point], &best, rival) < CLOSE * overlap.moving_side())
        })
    }
}
