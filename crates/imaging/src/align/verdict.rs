//! Decides whether a motion may be called right. It must pass four tests: chance, fit, precision and rivals.

use super::Reason;
use super::deform::Bent;
use super::improve::Candidate;
use super::pair::PreparedPair;
use super::plane::quantile;
use super::survey::{BEYOND_CHANCE, PLENTY, Support, places};
use crate::geometry::{Matrix, Model};
use crate::geometry::{gap, is_mirrored};

/// The share of the detail that counts as all of it, given that resampling blurs a little.
pub const NEARLY_ALL: f64 = 0.85;
/// The share of the detail that may disagree in a match that is too small or too plain for such evidence.
const LITTLE_DISAGREEMENT: f64 = 0.17;
/// A match this many times beyond chance ends the search.
const DECISIVE: f64 = 2.0;
/// A rival that does this well, as a share of the best, leaves the choice open.
const CLOSE_RIVAL: f64 = 0.75;
/// A mirrored motion is ranked by this share of its evidence, since a symmetric scene matches both ways.
const MIRROR_SHARE: f64 = 0.9;
/// The evidence that the least certain motion at the tolerance must lose: odds of 150 to 1.
pub const CLEAR_LOSS: f64 = 5.0;

/// The outcome for one motion.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The motion, unless nothing was found at all.
    pub best: Option<Answer>,
    /// The other motions that do about as well.
    pub rivals: Vec<Matrix>,
    /// How much of the overlap matches.
    pub extent: Extent,
    /// See [`Candidate::is_obvious`].
    pub is_obvious: bool,
    /// The risk of the worst test. A test is passed if its risk is under 1.
    risk: f64,
    /// The risk of the test of chance.
    chance: f64,
    /// What the first test that failed means.
    doubt: Option<Reason>,
}

/// How much of the detail in the overlap matches.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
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
    pub const UNRELATED: Self = Self {
        best: None,
        rivals: Vec::new(),
        extent: Extent::Part,
        is_obvious: false,
        risk: f64::INFINITY,
        chance: f64::INFINITY,
        doubt: Some(Reason::Unrelated),
    };

    /// The verdict after the test of chance alone.
    pub fn by_chance(answer: Answer, support: &Support) -> Self {
        let chance = risk_of_chance(support);
        let mut verdict = Self { best: Some(answer), risk: 0.0, chance, doubt: None, ..Self::UNRELATED };
        verdict.test(chance, Reason::Unrelated);
        verdict
    }

    /// The same verdict for the images of `pair` the other way round.
    pub fn inverted(self, pair: &PreparedPair) -> Self {
        let invert = |best: Answer| {
            let scale = pair.overlap(&best.matrix).map_or(f64::NAN, |overlap| overlap.pose.scale);
            let level = pair.moving.pyramid.nearest(pair.fixed.pyramid.levels[best.level].step * scale);
            Some(Answer { matrix: best.matrix.inverse()?, residual: best.residual * scale, level, ..best })
        };
        let rivals = self.rivals.iter().filter_map(Matrix::inverse).collect();
        self.best.and_then(invert).map_or(Self::UNRELATED, |best| Self { best: Some(best), rivals, ..self })
    }

    /// The verdict once the motion has a bend, which is tested for its fit afresh.
    ///
    /// A bend finds some agreement in anything. So it is `None`, and the bend is not to be trusted, unless the
    /// matrix alone is far beyond chance or the bend makes most of the detail agree.
    pub fn after_bending(&self, pair: &PreparedPair, bent: &Bent) -> Option<Self> {
        let (best, overlap) = self.best.zip(pair.overlap(&bent.transform.matrix))?;
        let disagreement = (1.0 - bent.support.agreement) / (2.0 * LITTLE_DISAGREEMENT);
        let by_bend = disagreement.max(PLENTY / bent.support.corner_evidence.max(0.0));
        let best = Some(Answer { matrix: bent.transform.matrix, residual: bent.residual, ..best });
        let mut verdict =
            Self { best, risk: 0.0, chance: self.chance.min(by_bend), doubt: None, ..Self::UNRELATED };
        verdict.test(verdict.chance, Reason::Unrelated);
        verdict.test(bent.residual / pair.tolerance(&overlap), Reason::Model);
        if self.doubt == Some(Reason::Ambiguous) && self.rivals.is_empty() {
            verdict.test(self.risk, Reason::Ambiguous);
        }
        (self.is_far_beyond_chance() || by_bend < 1.0).then_some(verdict)
    }

    /// Puts the choice between rivals before a poor fit, since no better model would settle it.
    pub fn doubt_distant_rivals(&mut self, pair: &PreparedPair) {
        if !self.may_be_one_scene(pair) {
            self.doubt = Some(Reason::Ambiguous);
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
        let close = CLOSE * overlap.area.sqrt() * overlap.pose.scale;
        self.rivals.iter().all(|rival| {
            is_mirrored(rival) == overlap.pose.mirrored
                && overlap.rect.lattice(4).any(|point| gap(&[point], &best, rival) < close)
        })
    }

    /// Whether the images are surely related.
    pub fn is_far_beyond_chance(&self) -> bool {
        self.chance < 1.0 / DECISIVE
    }

    /// Why the motion is refused, if it is.
    pub fn reason(&self) -> Option<Reason> {
        self.doubt
    }

    /// From 0 to 1, and at least a half exactly if every test was passed.
    pub fn confidence(&self) -> f64 {
        1.0 / (1.0 + self.risk.powi(3))
    }

    /// Whether the images are surely related as found, so that no more searching would change the verdict.
    pub fn is_beyond_doubt(&self) -> bool {
        self.is_far_beyond_chance() && self.doubt != Some(Reason::Ambiguous)
    }

    /// Applies one more test, which is passed if `risk` is at most 1.
    pub fn test(&mut self, risk: f64, doubt: Reason) {
        let risk = if risk.is_nan() { f64::INFINITY } else { risk.max(0.0) };
        self.doubt = self.doubt.or((risk > 1.0).then_some(doubt));
        self.risk = self.risk.max(risk);
    }

    /// The test of rivals: no other motion does nearly as well as `best`.
    pub fn test_rivals(
        &mut self,
        pair: &PreparedPair,
        best: &Candidate,
        others: impl Iterator<Item = Candidate>,
    ) {
        /// Candidates that are nearer than this many pixels of their level are one match, fitted in two ways.
        const DISTINCT: f64 = 4.0;
        const MOST_RIVALS: usize = 3;
        if self.chance > 1.0 {
            return;
        }
        // Noise lowers the agreement more at a finer level, so a serious rival also gets a try at the best one's.
        let at_its_best = |other: Candidate| {
            let is_serious =
                other.level != best.level && other.support.corner_evidence > DECISIVE * BEYOND_CHANCE;
            let levelled =
                is_serious.then(|| pair.improve_at(&other.matrix, Model::Projective, best.level)).flatten();
            levelled.filter(|levelled| rivalry(levelled, best) > rivalry(&other, best)).unwrap_or(other)
        };
        for other in others.map(at_its_best).filter(|other| rivalry(other, best) > 0.5) {
            let Some(overlap) = pair.overlap(&other.matrix) else { continue };
            let least = DISTINCT * pair.fixed.pyramid.levels[other.level].step * overlap.pose.scale;
            // Most are the best one, found again by another method. That shows without matching any blocks.
            if overlap.rect.lattice(4).all(|point| gap(&[point], &best.matrix, &other.matrix) < least / 2.0) {
                continue;
            }
            let Some(survey) = pair.survey(&other.matrix, other.level) else { continue };
            let places = places(&survey, &other.matrix);
            let is_distinct = |matrix: &Matrix| {
                let gaps = places.iter().map(|&place| gap(&[place], matrix, &other.matrix)).collect();
                quantile(gaps, 0.25) > least
            };
            if is_distinct(&best.matrix) && self.rivals.iter().all(is_distinct) {
                self.test(rivalry(&other, best), Reason::Ambiguous);
                self.rivals.extend((rivalry(&other, best) > 1.0).then_some(other.matrix));
            }
            if self.rivals.len() == MOST_RIVALS {
                break;
            }
        }
    }
}

/// The test of chance. It is passed by much evidence, or by the agreement of nearly all the detail.
pub fn risk_of_chance(support: &Support) -> f64 {
    let by_agreement =
        ((1.0 - support.agreement) / LITTLE_DISAGREEMENT).max(CLEAR_LOSS / support.evidence.max(0.0));
    (BEYOND_CHANCE / support.corner_evidence.max(0.0)).min(by_agreement)
}

/// Whether a candidate is worth judging before the search is over.
pub fn is_promising(candidate: &Candidate) -> bool {
    risk_of_chance(&candidate.support) < 1.0
}

/// What candidates are ranked by. A mirror must do clearly better.
pub fn merit(candidate: &Candidate) -> f64 {
    candidate.support.evidence * if is_mirrored(&candidate.matrix) { MIRROR_SHARE } else { 1.0 }
}

/// Over 1 if `other` does nearly as well as `best`.
pub fn rivalry(other: &Candidate, best: &Candidate) -> f64 {
    let [own, others] = [best, other].map(|one| one.support);
    if is_mirrored(&other.matrix) && !is_mirrored(&best.matrix) {
        return 0.0;
    }
    let by_evidence = others.evidence / own.evidence / CLOSE_RIVAL;
    // Less disagreement than a little is only what resampling leaves, and favours neither.
    let disagreement = |support: Support| (1.0 - support.agreement).max(LITTLE_DISAGREEMENT);
    let by_disagreement = disagreement(own) / disagreement(others) / CLOSE_RIVAL;
    // A repeat of a pattern may overlap less than the best one, and yet agree as well where it does.
    let is_repeat =
        other.is_obvious || others.agreement > 0.5 && others.corner_evidence > DECISIVE * BEYOND_CHANCE;
    if is_repeat { by_disagreement } else { by_evidence.min(by_disagreement) }
}
