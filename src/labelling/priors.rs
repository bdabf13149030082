//! Estimates how common each label is in the whole of the images. Strokes do not say, since people paint about as
//! much of a rare label as of a common one.

use super::descent::Descent;
use super::examples::Examples;
use descent_lab_labelling::{Network, probabilities};

/// The rounds of expectation-maximization.
const ROUNDS: usize = 5;
/// The share of the correction that is made. All of it would give the fewest wrong pixels, but a rare label overlaps
/// its truth best when it keeps some favour.
const STRENGTH: f64 = 0.6;

/// What to add to each label's score, since training showed it more or less often than it occurs
/// (Saerens, Latinne and Decaestecker 2002).
pub fn prior_scores(network: &Network, descent: &Descent, examples: &Examples) -> Vec<f64> {
    let (shown, table) = (descent.shares(), descent.table());
    let rows = probabilities(network.outputs(&table.rows[shown.len()]));
    let pixels = rows[0].len();
    let ratios = |counts: &[f64]| {
        let total: f64 = counts.iter().sum();
        Vec::from_iter(counts.iter().zip(shown).map(|(count, shown)| count / total / shown))
    };
    let mut counts = examples.counts.clone();
    for _ in 0..ROUNDS {
        let factors = ratios(&counts);
        counts.clone_from(&examples.counts);
        for pixel in 0..pixels {
            let shares = rows.iter().zip(&factors).map(|(row, factor)| f64::from(row[pixel]) * factor);
            let weight = examples.unlabelled / pixels as f64 / shares.clone().sum::<f64>();
            counts.iter_mut().zip(shares).for_each(|(count, share)| *count += weight * share);
        }
    }
    ratios(&counts).iter().map(|ratio| STRENGTH * ratio.ln()).collect()
}
