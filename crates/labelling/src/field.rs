//! The couplings between neighbouring pixels, and mean-field inference under them.
//!
//! The general mean field of `descent_lab::crf` is the plain version that this one is tested against.

use crate::{Features, LANES, Lanes, softmax};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A contrast-sensitive Potts model on the grid (Boykov and Jolly 2001).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    /// What a pixel's own scores are multiplied by.
    pub own_weight: f32,
    /// What any two neighbours gain by having the same label.
    pub coupling: f32,
    /// What they gain besides, times their [`likeness`].
    pub like_coupling: f32,
    /// The squared difference in colour at which the likeness is ½.
    pub usual_difference: f32,
}

/// 1 for two pixels of one colour, and towards 0 across an edge.
#[inline]
pub fn likeness(difference: f32, usual_difference: f32) -> f32 {
    usual_difference / (usual_difference + difference)
}

impl Field {
    /// Each pixel by its own scores alone.
    pub const UNCOUPLED: Self =
        Self { own_weight: 1.0, coupling: 0.0, like_coupling: 0.0, usual_difference: 1.0 };

    /// How many times all pixels are updated in labelling. Each sweep carries a label one pixel further.
    pub const SWEEPS: usize = 3;

    /// The marginals of some rows of a window. Like `scores`, they have for each of those rows, and within it for
    /// each label, the pixels of the row in whole [`Lanes`].
    pub fn marginals(
        &self,
        scores: &[Lanes],
        features: &Features,
        rows: Range<usize>,
        sweeps: usize,
    ) -> Vec<Lanes> {
        let (width, blocks) = (features.width, features.width.div_ceil(LANES));
        let (length, stride) = (scores.len() / rows.len(), blocks * LANES);
        let own = |y: usize| scores[y * length..][..length].iter().map(|&score| score * self.own_weight);
        let mut shares: Vec<Lanes> = (0..rows.len()).flat_map(own).collect();
        shares.chunks_exact_mut(length).for_each(|row| softmax(row, blocks));
        if self.coupling == 0.0 && self.like_coupling == 0.0 {
            return shares;
        }
        let pixels = rows.start * width..rows.end * width;
        let [across, down] = [1, width].map(|step| self.couplings(features, pixels.clone(), step));
        let mut next = shares.clone();
        for _ in 0..sweeps {
            let line = |y: usize, label: usize| {
                &bytemuck::cast_slice::<_, f32>(&shares[y * length..])[label * stride..][..width]
            };
            for (y, row) in next.chunks_exact_mut(length).enumerate() {
                row.iter_mut().zip(own(y)).for_each(|(sum, own)| *sum = own);
                for (label, sums) in bytemuck::cast_slice_mut(row).chunks_exact_mut(stride).enumerate() {
                    let across = &across[y * width..][..width - 1];
                    add_products(sums, across, &line(y, label)[1..]);
                    add_products(&mut sums[1..], across, line(y, label));
                    if y > 0 {
                        add_products(sums, &down[(y - 1) * width..], line(y - 1, label));
                    }
                    if y + 1 < rows.len() {
                        add_products(sums, &down[y * width..], line(y + 1, label));
                    }
                }
                softmax(row, blocks);
            }
            std::mem::swap(&mut shares, &mut next);
        }
        shares
    }

    /// The coupling of each of some pixels to the one that is `step` places after it.
    fn couplings(&self, features: &Features, pixels: Range<usize>, step: usize) -> Vec<f32> {
        let mut sums = vec![0.0; pixels.len()];
        for colour in features.colours().map(|plane| &plane[pixels.clone()]) {
            for ((sum, one), other) in sums.iter_mut().zip(colour).zip(&colour[step..]) {
                *sum += (one - other) * (one - other);
            }
        }
        let coupling =
            |difference| self.coupling + self.like_coupling * likeness(difference, self.usual_difference);
        sums.into_iter().map(coupling).collect()
    }
}

fn add_products(sums: &mut [f32], couplings: &[f32], shares: &[f32]) {
    sums.iter_mut().zip(couplings).zip(shares).for_each(|((sum, coupling), share)| *sum += coupling * share);
}
