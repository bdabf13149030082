//! How unlike two lists of paired intensities are.

use crate::settings::Choice;

/// A measure to minimize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// 1 − r, with r the correlation coefficient. Brightness and contrast may differ.
    Correlation,
    /// The mean squared difference.
    MeanSquares,
    /// Minus the mutual information in nats. Any steady relation between intensities will do.
    /// It expects each image to have a mean near 0 and a variance near 1.
    MutualInformation,
}

impl Choice for Measure {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Correlation, "correlation", "Correlation"),
        (Self::MeanSquares, "meanSquares", "Mean squared difference"),
        (Self::MutualInformation, "mutualInformation", "Mutual information"),
    ];
}

impl Measure {
    /// Returns the value, and writes its derivative in each `b[i]` to `slopes`.
    /// Returns `None` where it is not defined: for no pairs, or the correlation with a constant.
    pub fn evaluate(self, a: &[f64], b: &[f64], slopes: &mut [f64]) -> Option<f64> {
        match self {
            _ if a.is_empty() => None,
            Self::Correlation => correlation(a, b, slopes),
            Self::MeanSquares => Some(mean_squares(a, b, slopes)),
            Self::MutualInformation => Some(mutual_information(a, b, slopes)),
        }
    }
}

fn correlation(a: &[f64], b: &[f64], slopes: &mut [f64]) -> Option<f64> {
    let share = (a.len() as f64).recip();
    let (mean_a, mean_b) = (share * a.iter().sum::<f64>(), share * b.iter().sum::<f64>());
    let centred = || a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b));
    let (s_aa, s_ab, s_bb) =
        centred().fold((0.0, 0.0, 0.0), |s, (a, b)| (s.0 + a * a, s.1 + a * b, s.2 + b * b));
    // Below this, what looks like variance is the rounding of single-precision pixels.
    let vanishes = |sum: f64, mean: f64| sum * share <= 1e-12 * mean * mean + 1e-30;
    if vanishes(s_aa, mean_a) || vanishes(s_bb, mean_b) {
        return None;
    }
    let (norm, regression) = ((s_aa * s_bb).sqrt().recip(), s_ab / s_bb);
    for (slope, (a, b)) in slopes.iter_mut().zip(centred()) {
        *slope = (regression * b - a) * norm;
    }
    Some(1.0 - s_ab * norm)
}

fn mean_squares(a: &[f64], b: &[f64], slopes: &mut [f64]) -> f64 {
    let (share, mut sum) = ((a.len() as f64).recip(), 0.0);
    for ((slope, a), b) in slopes.iter_mut().zip(a).zip(b) {
        sum += (b - a) * (b - a);
        *slope = 2.0 * share * (b - a);
    }
    share * sum
}

/// One intensity, spread over three neighbouring bins by a quadratic B-spline.
struct BinWeights {
    first: usize,
    weights: [f64; 3],
    /// The derivative of each weight in the intensity.
    slopes: [f64; 3],
}

impl BinWeights {
    fn new(z: f64, bins: usize) -> Self {
        // Squashing smoothly keeps outliers inside the histogram, and the measure differentiable.
        let (root, half_span) = ((z * z + 4.0).sqrt(), (bins - 2) as f64 / 2.0);
        let (place, rate) = (half_span * (1.0 + z / root), half_span * 4.0 / root.powi(3));
        let first = (place as usize).min(bins - 3);
        let t = place - first as f64;
        Self {
            first,
            weights: [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t],
            slopes: [(t - 1.0) * rate, (1.0 - 2.0 * t) * rate, t * rate],
        }
    }
}

/// The mutual information of a smoothed joint histogram (after Thévenaz and Unser 2000).
fn mutual_information(a: &[f64], b: &[f64], slopes: &mut [f64]) -> f64 {
    const BINS: usize = 16;
    let share = (a.len() as f64).recip();
    let spreads = || a.iter().zip(b).map(|(&a, &b)| (BinWeights::new(a, BINS), BinWeights::new(b, BINS)));
    let cells = || (0..3).flat_map(|j| (0..3).map(move |k| (j, k)));

    let mut joint = [[0.0; BINS]; BINS];
    for (a, b) in spreads() {
        cells().for_each(|(j, k)| joint[a.first + j][b.first + k] += share * a.weights[j] * b.weights[k]);
    }
    let of_a = joint.map(|row| row.iter().sum::<f64>());
    let of_b: [f64; BINS] = std::array::from_fn(|k| joint.iter().map(|row| row[k]).sum());

    let (mut information, mut log_ratio) = (0.0, [[0.0; BINS]; BINS]);
    for (j, row) in joint.iter().enumerate() {
        for (k, &p) in row.iter().enumerate().filter(|&(_, &p)| p > 1e-100) {
            log_ratio[j][k] = (p / (of_a[j] * of_b[k])).ln();
            information += p * log_ratio[j][k];
        }
    }
    for (slope, (a, b)) in slopes.iter_mut().zip(spreads()) {
        let terms = cells().map(|(j, k)| a.weights[j] * b.slopes[k] * log_ratio[a.first + j][b.first + k]);
        *slope = -share * terms.sum::<f64>();
    }
    -information
}
