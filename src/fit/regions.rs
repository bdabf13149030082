//! Where a model predicts each class, in the plane of two features.

use super::FitProblem;
use super::row_loss::{RowLoss, class_scores};
use super::view::{MAP_SIDE, thinned};
use crate::surface::{ContourMap, HeightGrid};

/// A class is tinted once more where its odds against the next best pass each of these: even, 3 and 9 to 1.
const TINTED_ODDS: [f64; 3] = [1.0, 3.0, 9.0];

impl FitProblem {
    /// Whether it classifies by a loss of the margin, and so predicts no probabilities.
    pub(super) fn has_margin(&self) -> bool {
        !self.table.classes.is_empty() && !matches!(self.row_loss, RowLoss::Usual)
    }

    /// A map for each class over the features with these indices.
    ///
    /// Any other features are taken from the nearest row that is drawn, so that a row lies in the tint that is
    /// predicted for it. With them at their means, a row that is classified correctly could lie in another class's.
    pub(super) fn regions(
        &self,
        params: &[f64],
        [across, up]: [usize; 2],
        ranges: [[f64; 2]; 2],
    ) -> Vec<ContourMap> {
        let rows = [thinned(&self.training), thinned(&self.held_out)].concat();
        let has_others = self.table.names.len() > if across == up { 1 } else { 2 };
        let [width, height] = ranges.map(|[low, high]| high - low);
        let places: Vec<[f64; 2]> = rows
            .iter()
            .map(|&row| [self.table.row(row)[across] / width, self.table.row(row)[up] / height])
            .collect();
        let nearest = |x: f64, y: f64| {
            let distances = places.iter().map(|[u, v]| (x / width - u).powi(2) + (y / height - v).powi(2));
            distances.zip(&rows).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, &row)| row)
        };
        let (mut features, mut pass, mut all_odds) =
            (self.table.row(0).to_vec(), self.network.new_pass(), Vec::new());
        HeightGrid::sample(ranges, [MAP_SIDE; 2], |x, y| {
            if has_others {
                features.copy_from_slice(self.table.row(nearest(x, y)));
            }
            // With one feature, the two axes are the same one.
            features[up] = y;
            features[across] = x;
            all_odds.push(class_scores(self.predict(params, &features, &mut pass)));
            0.0
        });
        // The hinge loss has no odds. Its tints begin at the boundary, and at the margin.
        let levels =
            if self.has_margin() { vec![0.0, -1.0] } else { TINTED_ODDS.map(|odds| -odds.ln()).into() };
        let region = |class: usize| {
            let rival = |odds: &[f64]| {
                (0..odds.len())
                    .filter(|&other| other != class)
                    .map(|other| odds[other])
                    .fold(f64::MIN, f64::max)
            };
            let heights = all_odds.iter().map(|odds| rival(odds) - odds[class]).collect();
            HeightGrid { columns: MAP_SIDE, heights }.contours_at(&levels)
        };
        (0..self.table.classes.len()).map(region).collect()
    }
}
