//! Improves a rough motion by block matching, from coarse to fine.

use super::blocks::REACH;
use super::pair::PreparedPair;
use super::survey::{NEAR_TO_TIGHT, PLENTY, Support, Survey, WIDE_TO_TIGHT};
use crate::geometry::is_mirrored;
use crate::geometry::{Matrix, Model};

/// A motion, and how well the images bear it out.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub matrix: Matrix,
    pub support: Support,
    /// The level of the fixed image at which the support was measured.
    pub level: usize,
    /// Whether it matches so well that a finer look could add nothing.
    pub is_obvious: bool,
}

impl Candidate {
    /// `matrix`, as the `survey` of `level` bears it out.
    pub fn new(survey: &Survey, matrix: Matrix, level: usize) -> Self {
        /// Clean images of one scene agree by more than this, and a look-alike seldom does.
        const CLOSE_AGREEMENT: f64 = 0.745;
        let support = survey.support(&matrix);
        // A mirror must agree in its detail, since many things are roughly symmetric.
        let is_obvious = support.corner_evidence > PLENTY
            && (support.agreement > CLOSE_AGREEMENT
                || !is_mirrored(&matrix) && survey.fits_throughout(&matrix));
        Self { matrix, support, level, is_obvious }
    }
}

impl PreparedPair<'_> {
    /// Matches the blocks of `level` around `matrix`.
    pub fn survey(&self, matrix: &Matrix, level: usize) -> Option<Survey> {
        Some(Survey::new(self, &(*matrix).into(), &self.overlap(matrix)?, level))
    }

    /// Improves `matrix` by changes within `model`, at the level where the overlap is about `side` across.
    pub fn improve(&self, matrix: &Matrix, model: Model, side: f64) -> Option<Candidate> {
        self.improve_at(matrix, model, self.level_of(&self.overlap(matrix)?, side))
    }

    /// Improves `matrix` by changes within `model`, at `level`.
    pub fn improve_at(&self, matrix: &Matrix, model: Model, level: usize) -> Option<Candidate> {
        let survey = self.survey(matrix, level)?;
        Some(fit(&survey, survey.support(matrix), model, level))
    }

    /// `matrix` as a candidate, just as it is.
    pub fn candidate_at(&self, matrix: &Matrix, level: usize) -> Option<Candidate> {
        Some(Candidate::new(&self.survey(matrix, level)?, *matrix, level))
    }

    /// Adds to the corner evidence of a faint candidate what the other octaves give, as each sees other detail.
    ///
    /// The agreement becomes the best octave's, since smooth shapes show nothing within a fine block.
    pub fn over_octaves(&self, mut candidate: Candidate, finest_side: f64) -> Candidate {
        const COARSEST_SIDE: f64 = 56.0;
        let Some(overlap) = self.overlap(&candidate.matrix) else { return candidate };
        let levels = self.level_of(&overlap, finest_side)..=self.level_of(&overlap, COARSEST_SIDE);
        for level in
            levels.filter(|&level| level != candidate.level && level.abs_diff(candidate.level) % 2 == 0)
        {
            let Some(Candidate { support, .. }) = self.candidate_at(&candidate.matrix, level) else {
                continue;
            };
            candidate.support.corner_evidence += support.corner_evidence.max(0.0);
            candidate.support.agreement = candidate.support.agreement.max(support.agreement);
        }
        candidate
    }

    /// The most corner evidence that `candidate` finds once it is shifted out of its blocks' reach.
    ///
    /// Unrelated images may share a fine lattice, such as a halftone screen, and that matches there too.
    pub fn evidence_beside(&self, candidate: &Candidate) -> f64 {
        let away = 3.0 * REACH as f64 * self.fixed.pyramid.levels[candidate.level].step;
        let beside = [[away, 0.0], [0.0, away], [-away, -away]].map(|shift| {
            let near = self.improve_at(
                &Matrix::translation(shift).then(&candidate.matrix),
                Model::Translation,
                candidate.level,
            )?;
            self.candidate_at(&near.matrix, candidate.level)
        });
        beside.iter().flatten().map(|other| other.support.corner_evidence).fold(0.0, f64::max)
    }

    /// Takes `candidate` to the level of `side`, unless the images match much worse there, as blurred ones do.
    pub fn sharpen(&self, candidate: Candidate, model: Model, side: f64) -> Candidate {
        const NOT_MUCH_WORSE: f64 = 0.7;
        let level = self.overlap(&candidate.matrix).map(|overlap| self.level_of(&overlap, side));
        let finer = level
            .filter(|&level| level < candidate.level)
            .and_then(|level| self.improve_at(&candidate.matrix, model, level));
        finer
            .filter(|finer| finer.support.evidence > NOT_MUCH_WORSE * candidate.support.evidence)
            .unwrap_or(candidate)
    }

    /// Improves `matrix` at `level` until it rests, so that a match in one part spreads over the rest.
    ///
    /// Gives the survey around the result. Its support is measured at no shift, since smooth blocks favour the
    /// longest shifts that they try.
    pub fn settle(&self, mut matrix: Matrix, level: usize) -> Option<(Candidate, Survey)> {
        const MOST_ROUNDS: usize = 5;
        /// The share by which the evidence varies when the same motion is resampled afresh.
        const JITTER: f64 = 0.06;
        let mut best: Option<(Candidate, Survey)> = None;
        for _ in 0..MOST_ROUNDS {
            let Some(survey) = self.survey(&matrix, level) else { break };
            let own = Candidate::new(&survey, matrix, level);
            if best.as_ref().is_some_and(|(best, _)| best.support.evidence > own.support.evidence) {
                break;
            }
            let fitted = fit(&survey, own.support, Model::Projective, level);
            (matrix, best) = (fitted.matrix, Some((own, survey)));
            if fitted.support.evidence - own.support.evidence < JITTER * own.support.evidence.abs() {
                break;
            }
        }
        best
    }
}

/// The motion that the blocks of `survey` favour. `support` is that of the surveyed one.
fn fit(survey: &Survey, support: Support, model: Model, level: usize) -> Candidate {
    let from = |spreads| Candidate::new(survey, survey.fit(survey.matrix, model, spreads), level);
    /// From this agreement, the motion is within about a pixel already.
    const NEAR: f64 = 0.6;
    // The wide rounds may leave a motion that was right for a mixture of two.
    let wide = (support.agreement < NEAR).then(|| from(WIDE_TO_TIGHT));
    wide.filter(|wide| wide.support.evidence > support.evidence).unwrap_or_else(|| from(NEAR_TO_TIGHT))
}
