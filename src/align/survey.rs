//! How well the tiles bear out a motion that is already refined. Nothing here moves it.
//!
//! Each sum of agreements is measured against their own scatter. Chance then gives about a standard normal
//! number whatever the texture, and no few tiles among many can give a large one.

use super::grid::{Effort, Grid, Look};
use super::pair::{Pair, ROUGH};
use crate::registration::Matrix;

/// The significance from which a match is more than chance. The best of a whole search over unrelated
/// images stays under it.
const SIGNIFICANT: f64 = 6.5;

/// The share of the detail that may disagree in a match that is too small or too plain to be significant.
const LITTLE_DISCORD: f64 = 0.15;

/// The two grounds on which a match may be believed.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// How far above chance the agreement is, in standard deviations, without that of mere lines.
    pub significance: f64,
    /// From 0, where all that either picture shows is in the other, to 1, where none of it is.
    pub discord: f64,
    /// The level of the fixed picture at which it is most significant.
    pub level: usize,
}

impl Support {
    pub const NONE: Self = Self { significance: 0.0, discord: 1.0, level: 0 };

    /// The best that any resolution gives.
    pub fn of(pair: &Pair, matrix: &Matrix) -> Self {
        /// Fewer independent tiles than this agree too easily, unless the pictures hold no more.
        const FEW_TILES: f64 = 20.0;
        let mut best = Self::NONE;
        let Some(overlap) = pair.overlap(matrix) else { return best };
        let finest = pair.finest_level(&overlap);
        for level in (finest..=pair.level_of(&overlap, 48.0)).rev() {
            let grid = Grid::new(pair, &overlap, level, Effort { tiles: 1600, ..ROUGH });
            let (mut agreement, mut detail, mut count, mut sum) = (0.0, 1e-9, 0.0, Sum::default());
            let looks: Vec<Look> = grid.looks(matrix, true).into_iter().flatten().collect();
            // Stars are so few that the bulk of the shades, which sets the unit, is the sky's noise.
            let clear = looks.iter().fold(0.05, |clear, look| (0.1 * look.contrast).max(clear));
            for look in &looks {
                // Faint tiles are mostly noise. A cloud's edge counts no more than any clear detail.
                let weight = look.contrast.min(clear).powi(2);
                (agreement, detail) = (agreement + weight * look.agreement, detail + weight);
                count += 1.0 / grid.depth;
                // Any two long outlines can be laid on each other, and then agree wherever they slide.
                sum.add(look.agreement * ((0.35 - look.agreement_when_slid) / 0.25).clamp(0.0, 1.0));
            }
            if sum.significance(grid.depth) > best.significance {
                best = Self { significance: sum.significance(grid.depth), level, ..best };
            }
            if count >= FEW_TILES || level == finest {
                best.discord = best.discord.min(1.0 - agreement / detail);
            }
            if best.risk() < 0.5 {
                break;
            }
        }
        best
    }

    /// Under 1 if the agreement is beyond chance. The less that speaks against it, the less it takes.
    pub fn risk_of_chance(&self) -> f64 {
        (2.2 + 7.0 * self.discord).min(SIGNIFICANT) / self.significance
    }

    /// Under 1 if either ground holds.
    pub fn risk(&self) -> f64 {
        self.risk_of_chance().min(self.discord / LITTLE_DISCORD)
    }

    /// Whether nearly all the detail agrees.
    pub fn is_clean(&self) -> bool {
        self.discord < LITTLE_DISCORD
    }
}

/// By how many standard deviations the same tiles agree better under `matrix` than under `other`.
pub fn advantage(pair: &Pair, level: usize, matrix: &Matrix, other: &Matrix) -> f64 {
    let Some(overlap) = pair.overlap(matrix) else { return 0.0 };
    let grid = Grid::new(pair, &overlap, level, Effort { tiles: 1600, ..ROUGH });
    let mut sum = Sum::default();
    for looks in grid.looks(matrix, false).into_iter().zip(grid.looks(other, false)) {
        if let (Some(own), Some(others)) = looks {
            sum.add(own.agreement - others.agreement);
        }
    }
    sum.significance(grid.depth)
}

#[derive(Default)]
struct Sum {
    total: f64,
    squares: f64,
    count: f64,
}

impl Sum {
    fn add(&mut self, term: f64) {
        self.total += term;
        self.squares += term * term;
        self.count += 1.0;
    }

    /// The signed root of the likelihood ratio, for a mean of zero. Each pixel stands in `depth` terms.
    fn significance(&self, depth: f64) -> f64 {
        // One term is added, so that a handful which happen to be equal proves nothing.
        let explained = self.total.powi(2) / (self.squares * (self.count + depth) + 1e-12);
        (-self.count / depth * (1.0 - explained).ln()).sqrt().copysign(self.total)
    }
}
