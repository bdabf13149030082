//! Decoding by messages: max-product, and coordinate descent on the dual of the LP relaxation.

use super::{Decoder, LEAST_GAIN};
use crate::Field;
use crate::approximate::{Messages, TOLERANCE};
use crate::tables::highest;
use descent_lab_settings::Result;
use std::sync::Arc;

/// Belief propagation with maxima. It is exact without loops.
#[derive(Clone)]
pub struct MaxProduct {
    messages: Messages,
    damping: f64,
    states: Vec<usize>,
}

impl MaxProduct {
    pub fn new(field: Arc<Field>, states: Vec<usize>, damping: f64) -> Self {
        Self { messages: Messages::new(field, None), damping, states }
    }
}

impl Decoder for MaxProduct {
    fn sweep(&mut self) -> Result<bool> {
        let change = self.messages.propagate(Messages::max_marginals, self.damping);
        self.states = self.messages.decode();
        Ok(change <= TOLERANCE)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}

/// MPLP (Globerson and Jaakkola 2007). Its messages move scores between factors and nodes without changing their sum.
/// The sum of the highest score of each part is thus a bound, which every update lowers.
#[derive(Clone)]
pub struct Dual {
    messages: Messages,
    bound: f64,
    /// The best joint state so far.
    states: Vec<usize>,
}

impl Dual {
    pub fn new(field: Arc<Field>, states: Vec<usize>) -> Self {
        let messages = Messages::new(field, None);
        Self { bound: bound_of(&messages), messages, states }
    }
}

fn bound_of(messages: &Messages) -> f64 {
    let of_factor = |(factor, sent): (usize, &Vec<Vec<f64>>)| {
        let given_away: Vec<_> =
            sent.iter().map(|message| message.iter().map(|score| -score).collect()).collect();
        highest(&messages.joint(factor, &given_away))
    };
    messages
        .sent
        .iter()
        .enumerate()
        .map(of_factor)
        .chain(messages.beliefs.iter().map(|belief| highest(belief)))
        .sum()
}

impl Decoder for Dual {
    fn sweep(&mut self) -> Result<bool> {
        let messages = &mut self.messages;
        for factor in messages.next_sweep() {
            let incoming = messages.incoming(factor);
            let tops = messages.max_marginals(factor, &messages.joint(factor, &incoming));
            for (place, (top, own)) in tops.iter().zip(&incoming).enumerate() {
                messages.send(
                    factor,
                    place,
                    top.iter().zip(own).map(|(top, own)| top / tops.len() as f64 - own).collect(),
                );
            }
        }
        let (before, decoded, field) =
            (std::mem::replace(&mut self.bound, bound_of(messages)), messages.decode(), &messages.field);
        if field.score(&decoded) > field.score(&self.states) {
            self.states = decoded;
        }
        Ok(self.bound <= field.score(&self.states) + LEAST_GAIN || self.bound >= before - LEAST_GAIN)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }

    fn bound(&self) -> Option<f64> {
        Some(self.bound)
    }
}
