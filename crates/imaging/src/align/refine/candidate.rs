//! Improves a rough motion by block matching, from coarse to fine.

use super::cost_volume::{CostVolume, Support, TIGHT_SIGMA};
use crate::align::prepare::PreparedPair;
use crate::align::thresholds::{CONCLUSIVE_EVIDENCE, MIRROR_HANDICAP, OBVIOUS_AGREEMENT};
use crate::geometry::{Matrix, Model};

/// The sigmas of a fit from a rough guess, and from one that is nearly right, in pixels of the level.
const FROM_AFAR: &[f32] = &[2.4, 2.0, 1.6, 1.3, 1.0, 0.8, TIGHT_SIGMA];
const FROM_NEAR: &[f32] = &[1.3, 1.0, 0.8, TIGHT_SIGMA];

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
    /// `matrix`, as the cost `volume` of `level` bears it out.
    pub fn new(volume: &CostVolume, matrix: Matrix, level: usize) -> Self {
        let support = volume.support(&matrix);
        // A mirror must agree in its detail, since many things are roughly symmetric.
        let is_obvious = support.corner_evidence > CONCLUSIVE_EVIDENCE
            && (support.agreement > OBVIOUS_AGREEMENT
                || !matrix.is_mirrored() && volume.fits_throughout(&matrix));
        Self { matrix, support, level, is_obvious }
    }

    /// The motion that the blocks of `volume` favour, by changes within `model`.
    fn fitted(volume: &CostVolume, model: Model, level: usize) -> Self {
        /// From this agreement, the motion is within about a pixel already.
        const NEAR: f64 = 0.6;
        let fit = |sigmas| Self::new(volume, volume.fit(model, sigmas), level);
        let before = volume.support(&volume.matrix);
        // Wide sigmas can draw a motion that was right towards a mixture of two, so they must prove their worth.
        let from_afar = (before.agreement < NEAR).then(|| fit(FROM_AFAR));
        from_afar.filter(|fitted| fitted.support.evidence > before.evidence).unwrap_or_else(|| fit(FROM_NEAR))
    }

    /// What candidates are ranked by. A mirror must do clearly better.
    pub fn merit(&self) -> f64 {
        self.support.evidence * if self.matrix.is_mirrored() { MIRROR_HANDICAP } else { 1.0 }
    }
}

impl PreparedPair<'_> {
    /// Matches the blocks of `level` around `matrix`. Like all these methods, it gives `None` if there is no overlap.
    pub fn cost_volume(&self, matrix: &Matrix, level: usize) -> Option<CostVolume> {
        Some(CostVolume::new(self, &(*matrix).into(), &self.overlap(matrix)?, level))
    }

    /// `matrix` as a candidate, just as it is.
    pub fn candidate_at(&self, matrix: &Matrix, level: usize) -> Option<Candidate> {
        Some(Candidate::new(&self.cost_volume(matrix, level)?, *matrix, level))
    }

    /// Improves `matrix` by changes within `model`, at the level where the overlap is about `side` across.
    pub fn improve(&self, matrix: &Matrix, model: Model, side: f64) -> Option<Candidate> {
        self.improve_at(matrix, model, self.level_of(&self.overlap(matrix)?, side))
    }

    /// Improves `matrix` by changes within `model`, at `level`.
    pub fn improve_at(&self, matrix: &Matrix, model: Model, level: usize) -> Option<Candidate> {
        Some(Candidate::fitted(&self.cost_volume(matrix, level)?, model, level))
    }

    /// Takes `candidate` to the finer level of `side`, unless the images match much worse there.
    pub fn improve_finer(&self, candidate: Candidate, model: Model, side: f64) -> Candidate {
        /// A finer level has more blocks, so if it keeps less than this share of the evidence, the images are blurred.
        const LEAST_KEPT: f64 = 0.7;
        let level = self.overlap(&candidate.matrix).map(|overlap| self.level_of(&overlap, side));
        let finer = level
            .filter(|&level| level < candidate.level)
            .and_then(|level| self.improve_at(&candidate.matrix, model, level));
        finer
            .filter(|finer| finer.support.evidence > LEAST_KEPT * candidate.support.evidence)
            .unwrap_or(candidate)
    }

    /// Improves `matrix` up to a perspective until it converges, so that a match in one part spreads over the rest.
    ///
    /// Gives the cost volume around the result. Its support is measured at no shift, since smooth blocks favour the
    /// longest shifts that they try.
    pub fn converge(&self, mut matrix: Matrix, level: usize) -> Option<(Candidate, CostVolume)> {
        /// This bounds the time on a match that only creeps.
        const MOST_ROUNDS: usize = 5;
        /// The share by which the evidence varies when the same motion is resampled afresh.
        const JITTER: f64 = 0.06;
        let mut best: Option<(Candidate, CostVolume)> = None;
        for _ in 0..MOST_ROUNDS {
            let Some(volume) = self.cost_volume(&matrix, level) else { break };
            let current = Candidate::new(&volume, matrix, level);
            if best.as_ref().is_some_and(|(best, _)| best.support.evidence > current.support.evidence) {
                break;
            }
            let next = Candidate::fitted(&volume, Model::Projective, level);
            (matrix, best) = (next.matrix, Some((current, volume)));
            if next.support.evidence - current.support.evidence < JITTER * current.support.evidence.abs() {
                break;
            }
        }
        best
    }
}
