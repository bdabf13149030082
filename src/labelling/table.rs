//! The features of the examples, and what standardizes them.

use descent_lab_labelling::Response;

/// The share of its edges, ridges and contrast that an example keeps when it is widened.
const WIDENED_RESPONSE: f32 = 0.3;

/// The features of the examples.
pub struct Table {
    /// Each feature's scale, and how it responds to exposure.
    pub kinds: Vec<(usize, Response)>,
    /// For each label, the features of its examples, one example after another. Last are those with no label.
    pub rows: Vec<Vec<f32>>,
}

/// What standardizes a feature.
#[derive(Clone, Copy)]
pub struct Moments {
    pub mean: f32,
    pub deviation: f32,
    /// The share of that deviation which the examples lack. Noise makes it up, so that the network learns to ignore it.
    pub lack: f32,
}

impl Table {
    /// The first feature that has this response. That of a channel's values is the finest.
    fn first_with(&self, response: Response) -> usize {
        self.kinds.iter().position(|kind| kind.1 == response).unwrap_or(0)
    }

    /// An example as it would be deep inside a wide region of its own colour.
    pub fn widened(&self, own: &[f32]) -> Vec<f32> {
        let feature = |(&value, &(scale, response)): (&f32, &(usize, Response))| match response {
            Response::Value(_) => own[self.first_with(response)],
            Response::Root if scale > 0 => WIDENED_RESPONSE * value,
            // This is the local contrast.
            Response::Invariant if scale == 0 => WIDENED_RESPONSE * value,
            _ => value,
        };
        own.iter().zip(&self.kinds).map(feature).collect()
    }

    /// The mean of each feature, and its standard deviation, with each label weighted by its share.
    ///
    /// A feature may be all but constant in a few images, and far from that in the next, such as an empty one. Dividing
    /// by its tiny deviation would let it decide there. So a deviation is at least some share of the feature's size.
    pub fn moments(&self, shares: &[f64]) -> Vec<Moments> {
        /// The least deviation: by itself, as a share of the mean, and as a share of that of the channel's finest value.
        const LEAST_DEVIATION: f32 = 0.05;
        const LEAST_OF_MEAN: f32 = 0.1;
        const LEAST_OF_CHANNEL: f32 = 0.5;
        let mut sums = vec![[0.0; 2]; self.kinds.len()];
        for (rows, share) in self.rows.iter().zip(shares) {
            let weight = share / (rows.len() / sums.len()) as f64;
            for row in rows.chunks_exact(sums.len()) {
                for (sums, value) in sums.iter_mut().zip(row.iter().map(|&value| f64::from(value))) {
                    *sums = [sums[0] + weight * value, sums[1] + weight * value * value];
                }
            }
        }
        let deviation = |[mean, square]: [f64; 2]| (square - mean * mean).abs().sqrt() as f32;
        let moments = |(&own, &(_, response)): (&[f64; 2], &(usize, Response))| {
            let of_channel = match response {
                Response::Value(_) => LEAST_OF_CHANNEL * deviation(sums[self.first_with(response)]),
                _ => 0.0,
            };
            let mean = own[0] as f32;
            let raised = deviation(own).max(LEAST_DEVIATION).max(LEAST_OF_MEAN * mean.abs()).max(of_channel);
            Moments { mean, deviation: raised, lack: 1.0 - deviation(own) / raised }
        };
        sums.iter().zip(&self.kinds).map(moments).collect()
    }
}
