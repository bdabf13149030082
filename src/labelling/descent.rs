//! Trains one network on the features of the examples, by AdamW on the cross-entropy.

use super::examples::{Examples, shares};
use super::table::{Moments, Table};
use crate::Result;
use crate::fit::network::{self as plain, Activation};
use crate::optim::{Answer, KINDS, ProblemSize, Rule, Turn};
use crate::random::{Generator, Purpose, generator, normal};
use crate::settings::{Form, Value};
use descent_lab_labelling::{LANES, Lanes, Network, Pass, Response, SCALES, softmax};
use rand::RngExt;

const BATCH_SIZE: usize = 128;
/// The step size falls from this to 0, along a straight line.
const FIRST_STEP_SIZE: f64 = 0.02;
/// The starting weights are this share of the usual size, which gives a smoother network.
const START_SCALE: f64 = 0.5;
/// AdamW's weight decay for whole masks, and for strokes.
const WEIGHT_DECAY: [f64; 2] = [0.1, 0.5];
/// The chance that an example from a stroke takes its coarser features from another. The pixels of one stroke share
/// their surroundings, so a network would else learn a few surroundings by heart, and miss the boundaries.
const SWAP_CHANCE: f64 = 0.55;
/// The chance that an example is shown as if it lay deep inside a wide region. So a label that was only seen in
/// small objects is still known by its colour when it fills an image.
const WIDENING_CHANCE: f64 = 0.02;
/// The share of each example's target that is spread over all the labels (label smoothing). It keeps the scores
/// moderate, so that the couplings can overrule a pixel that is confidently wrong.
const SMOOTHING: f32 = 0.04;
/// The standard deviation of the logarithm of the root of a random gain.
const GAIN_JITTER: f32 = 0.15;
/// That of a random offset to a channel, as a share of the feature's own.
const OFFSET_JITTER: f32 = 0.2;
/// The same for the noise on every feature, for whole masks and for strokes.
const NOISE: [f64; 2] = [0.15, 0.25];
/// The further noise on a feature that is constant in the examples.
const LACK_NOISE: f32 = 2.0;
/// More labels than this lie closer together, so they get less jitter and noise, and more steps.
pub const FEW_LABELS: f32 = 3.0;
/// The count of normal numbers that are drawn once, and then read from random places, in [`Lanes`].
const NOISE_LENGTH: usize = 1024;

/// A number between that for whole masks and that for strokes, by the share of the pixels that have no label.
pub fn by_sparsity([for_masks, for_strokes]: [f64; 2], sparsity: f64) -> f64 {
    for_masks + sparsity * (for_strokes - for_masks)
}

/// A network in training.
pub struct Descent {
    table: Table,
    sparsity: f64,
    shares: Vec<f64>,
    moments: Vec<Moments>,
    /// It takes standardized features.
    network: Network,
    parameters: Vec<f64>,
    rule: Box<dyn Rule>,
    pass: Pass,
    answer: Answer,
    noise: Vec<Lanes>,
    random: Generator,
    taken: u64,
    steps: u64,
}

impl Descent {
    /// The table must have an example of each label.
    pub fn new(table: Table, examples: &Examples, hidden: &[usize], steps: u64, seed: u64) -> Result<Self> {
        let mut random = generator(seed, Purpose::Batch, steps);
        let (counts, sparsity) = (&examples.counts, examples.sparsity());
        let weight_decay = by_sparsity(WEIGHT_DECAY, sparsity);
        let sizes = [&[table.kinds.len()], hidden, &[counts.len()]].concat();
        let parameters = plain::Network::new(&sizes, Activation::Relu).random_start(START_SCALE, &mut random);
        let network = Network { sizes, parameters: parameters.iter().map(|&value| value as f32).collect() };
        let kind = KINDS.iter().find(|kind| kind.key == "adamw").expect("AdamW is built in");
        let mut rule = (kind.new)(ProblemSize { dimension: parameters.len(), items: 0, seed, weight_decay });
        rule.configure(&mut Form::new("", &Value::object([]))?)?;
        let mut draw = |_| Lanes::from(std::array::from_fn::<_, LANES, _>(|_| normal(&mut random) as f32));
        let (noise, shares) = ((0..NOISE_LENGTH).map(&mut draw).collect(), shares(counts));
        Ok(Self {
            moments: table.moments(&shares),
            pass: network.new_pass(BATCH_SIZE),
            answer: Answer::blank(parameters.len()),
            sparsity,
            taken: 0,
            table,
            shares,
            network,
            parameters,
            rule,
            noise,
            random,
            steps,
        })
    }

    pub fn is_done(&self) -> bool {
        self.taken >= self.steps
    }

    /// Takes one step, and gives the loss on its batch.
    pub fn step(&mut self) -> f64 {
        let outputs = self.draw_batch();
        self.disturb_batch();
        let blocks = self.pass.blocks;
        let scores = self.network.forward(&mut self.pass);
        softmax(scores, blocks);
        let shares: &[f32] = bytemuck::cast_slice(scores);
        let own_shares =
            outputs.iter().enumerate().map(|(pixel, output)| shares[output * BATCH_SIZE + pixel]);
        let loss = -own_shares.map(|share| f64::from(share).ln()).sum::<f64>();
        let spread = SMOOTHING / self.shares.len() as f32;
        let slopes = Vec::from_iter(scores.iter().map(|&share| (share - spread) / BATCH_SIZE as f32));
        let last = self.pass.slopes.len() - 1;
        self.pass.slopes[last] = slopes;
        let slopes: &mut [f32] = bytemuck::cast_slice_mut(&mut self.pass.slopes[last]);
        for (pixel, output) in outputs.into_iter().enumerate() {
            slopes[output * BATCH_SIZE + pixel] -= (1.0 - SMOOTHING) / BATCH_SIZE as f32;
        }
        self.network.backward(&mut self.pass, &mut self.answer.gradient);
        let step_size = FIRST_STEP_SIZE * (1.0 - self.taken as f64 / self.steps as f64);
        let turn = Turn { iteration: self.taken, step_size, batch_size: BATCH_SIZE };
        self.rule.tell(&mut self.parameters, &self.answer, &turn);
        self.network
            .parameters
            .iter_mut()
            .zip(&self.parameters)
            .for_each(|(single, &double)| *single = double as f32);
        self.taken += 1;
        loss / BATCH_SIZE as f64
    }

    /// Puts random examples in the inputs, and gives their labels.
    fn draw_batch(&mut self) -> [usize; BATCH_SIZE] {
        let (count, inputs) =
            (self.moments.len(), bytemuck::cast_slice_mut::<_, f32>(&mut self.pass.values[0]));
        let Self { table, shares, random, sparsity, .. } = self;
        let Table { rows, kinds } = &*table;
        let draw = |output: usize, random: &mut Generator| {
            &rows[output][random.random_range(0..(rows[output].len() / count) as u32) as usize * count..]
                [..count]
        };
        std::array::from_fn(|pixel| {
            let mut left = random.random::<f64>();
            let reached = shares.iter().position(|share| {
                left -= share;
                left < 0.0
            });
            let output = reached.unwrap_or(0);
            // The pixels with no label have the most varied surroundings, so they lend half.
            let is_bare = random.random::<bool>() && !rows[shares.len()].is_empty();
            let lender =
                if is_bare { shares.len() } else { random.random_range(0..shares.len() as u32) as usize };
            let (own, other) = (draw(output, random), draw(lender, random));
            let widened = (random.random::<f64>() < WIDENING_CHANCE).then(|| table.widened(own));
            let own = widened.as_deref().unwrap_or(own);
            let is_swapped = widened.is_none() && random.random::<f64>() < SWAP_CHANCE * *sparsity;
            let own_scales = if is_swapped { random.random_range(1..SCALES as u32) as usize } else { SCALES };
            for (feature, (inputs, &(scale, _))) in inputs.chunks_exact_mut(BATCH_SIZE).zip(kinds).enumerate()
            {
                inputs[pixel] = if scale < own_scales { own[feature] } else { other[feature] };
            }
            output
        })
    }

    /// Gives each example another exposure, standardizes it, and adds noise. So a few strokes stand for many.
    fn disturb_batch(&mut self) {
        const BLOCKS: usize = BATCH_SIZE / LANES;
        let mut draw =
            || &self.noise[self.random.random_range(0..(NOISE_LENGTH - BLOCKS) as u32) as usize..][..BLOCKS];
        let strength = (FEW_LABELS / self.shares.len() as f32).min(1.0);
        let [gain, offset, noise] = [GAIN_JITTER, OFFSET_JITTER, by_sparsity(NOISE, self.sparsity) as f32]
            .map(|usual| strength * usual);
        let roots = Vec::from_iter(draw().iter().map(|&normal| (normal * gain).exp()));
        let (mut offsets, mut offset_channel) = (draw(), 0);
        let features = self.pass.values[0].chunks_exact_mut(BLOCKS).zip(&self.table.kinds).zip(&self.moments);
        for ((values, &(_, response)), &Moments { mean, deviation, lack }) in features {
            let noise = noise + LACK_NOISE * lack * lack;
            if let Response::Value(channel) = response
                && channel != offset_channel
            {
                (offsets, offset_channel) = (draw(), channel);
            }
            for (((value, &root), &shift), &normal) in values.iter_mut().zip(&roots).zip(offsets).zip(draw())
            {
                let exposed = match response {
                    Response::Value(_) => *value * root * root + shift * (offset * deviation),
                    Response::Root => *value * root,
                    Response::Invariant => *value,
                };
                *value = (exposed - mean) * deviation.recip() + normal * noise;
            }
        }
    }

    /// The network so far, made to take the features as they are.
    pub fn network(&self) -> Network {
        let mut network = self.network.clone();
        let (weights, biases) = network.layer(0);
        let (weights, biases) = network.parameters[..biases.end].split_at_mut(weights.end);
        for (row, bias) in weights.chunks_exact_mut(self.moments.len()).zip(biases) {
            for (weight, Moments { mean, deviation, .. }) in row.iter_mut().zip(&self.moments) {
                *weight /= deviation;
                *bias -= *weight * mean;
            }
        }
        network
    }

    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    pub fn table(&self) -> &Table {
        &self.table
    }
}
