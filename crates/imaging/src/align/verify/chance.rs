//! The test of chance: the images must match better than unrelated ones would after a whole search.

use crate::align::prepare::PreparedPair;
use crate::align::refine::{Candidate, CostVolume, SEARCH_RADIUS, Support};
use crate::align::thresholds::{
    CLEAR_DIFFERENCE, CONCLUSIVE_EVIDENCE, LATTICE_EVIDENCE, SIGNIFICANT_EVIDENCE, SLIGHT_DISAGREEMENT,
};
use crate::geometry::{Matrix, Model};

/// The test is passed by much evidence at corners, or by the agreement of nearly all the detail.
pub fn risk_of_chance(support: &Support) -> f64 {
    let by_evidence = SIGNIFICANT_EVIDENCE / support.corner_evidence.max(0.0);
    let by_agreement =
        ((1.0 - support.agreement) / SLIGHT_DISAGREEMENT).max(CLEAR_DIFFERENCE / support.evidence.max(0.0));
    by_evidence.min(by_agreement)
}

/// Whether a candidate passes the test on the support that it has so far.
pub fn is_significant(candidate: &Candidate) -> bool {
    risk_of_chance(&candidate.support) < 1.0
}

/// Lets `candidate` become a perspective, and gathers all the support that there is for it.
///
/// Gives the cost volume around the result too.
pub fn gather_support(pair: &PreparedPair, candidate: Candidate) -> Option<(Candidate, CostVolume)> {
    /// Blocks are matched where the overlap has up to this side, in pixels, which bounds the time.
    const FINEST_SIDE: f64 = 450.0;
    /// A coarser level has too few blocks to add anything.
    const COARSEST_SIDE: f64 = 56.0;
    let (mut best, mut volume) = pair.converge(candidate.matrix, candidate.level)?;
    if best.support.corner_evidence > CONCLUSIVE_EVIDENCE {
        return Some((best, volume));
    }
    // A finer level has more blocks, and so may show a faint match better.
    let finer = pair.improve_finer(best, Model::Projective, FINEST_SIDE);
    if finer.support.evidence > best.support.evidence {
        volume = pair.cost_volume(&finer.matrix, finer.level)?;
        best = Candidate::new(&volume, finer.matrix, finer.level);
    }
    // Each octave sees other detail, so their evidence adds up. A pyramid has two levels to an octave.
    let overlap = pair.overlap(&best.matrix)?;
    let levels = pair.level_of(&overlap, FINEST_SIDE)..=pair.level_of(&overlap, COARSEST_SIDE);
    for level in levels.filter(|&level| level != best.level && level.abs_diff(best.level) % 2 == 0) {
        let Some(Candidate { support, .. }) = pair.candidate_at(&best.matrix, level) else { continue };
        best.support.corner_evidence += support.corner_evidence.max(0.0);
        // Smooth shapes show nothing within a fine block, so the best octave's agreement counts.
        best.support.agreement = best.support.agreement.max(support.agreement);
    }
    if (SIGNIFICANT_EVIDENCE..LATTICE_EVIDENCE).contains(&best.support.corner_evidence) {
        best.support.corner_evidence -= evidence_beside(pair, &best);
    }
    Some((best, volume))
}

/// The most corner evidence that `candidate` finds once it is shifted out of its blocks' reach.
///
/// Unrelated images may share a fine lattice, such as a halftone screen, and that matches there too.
fn evidence_beside(pair: &PreparedPair, candidate: &Candidate) -> f64 {
    /// So many search radii away, not even a fit can bring the true match back within reach.
    const RADII: f64 = 3.0;
    let away = RADII * SEARCH_RADIUS as f64 * pair.step(candidate.level);
    let beside = [[away, 0.0], [0.0, away], [-away, -away]].map(|shift| {
        let near = pair.improve_at(
            &Matrix::translation(shift).then(&candidate.matrix),
            Model::Translation,
            candidate.level,
        )?;
        pair.candidate_at(&near.matrix, candidate.level)
    });
    beside.iter().flatten().map(|other| other.support.corner_evidence).fold(0.0, f64::max)
}
