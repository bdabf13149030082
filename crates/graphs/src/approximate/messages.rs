//! The messages from factors to their nodes, as log scores. Sum-product, max-product and the LP's dual all keep these.

use crate::Field;
use crate::field::soft;
use crate::tables::{best, for_each_cell, highest};
use std::sync::Arc;

/// One message for each node of each factor.
#[derive(Clone)]
pub struct Messages {
    pub field: Arc<Field>,
    /// By factor, then by the node's place in it.
    pub sent: Vec<Vec<Vec<f64>>>,
    /// For each node, the sum of the messages that it gets, each times its factor's weight.
    pub beliefs: Vec<Vec<f64>>,
    /// How often each factor is in a spanning tree. It is 1 except in tree-reweighted propagation.
    pub weights: Arc<[f64]>,
    /// The nodes and the factors, breadth first.
    order: Arc<(Vec<usize>, Vec<usize>)>,
    sweeps: usize,
}

impl Messages {
    /// Messages that say nothing yet.
    pub fn new(field: Arc<Field>, weights: Option<Vec<f64>>) -> Self {
        let zeros = |&node: &usize| vec![0.0; field.sizes[node]];
        Self {
            sent: field.factors.iter().map(|factor| factor.nodes.iter().map(zeros).collect()).collect(),
            beliefs: field.sizes.iter().map(|&size| vec![0.0; size]).collect(),
            weights: weights.unwrap_or_else(|| vec![1.0; field.factors.len()]).into(),
            order: Arc::new(field.breadth_first()),
            sweeps: 0,
            field,
        }
    }

    /// The factors in the order of the next sweep. Sweeps go inwards and outwards by turns, so two settle a tree.
    pub fn next_sweep(&mut self) -> Vec<usize> {
        let mut factors = self.order.1.clone();
        if self.sweeps.is_multiple_of(2) {
            factors.reverse();
        }
        self.sweeps += 1;
        factors
    }

    /// What each node of a factor tells it: its belief, less what that factor told it.
    pub fn incoming(&self, factor: usize) -> Vec<Vec<f64>> {
        let less = |(&node, sent): (&usize, &Vec<f64>)| {
            self.beliefs[node].iter().zip(sent).map(|(belief, sent)| belief - sent).collect()
        };
        self.field.factors[factor].nodes.iter().zip(&self.sent[factor]).map(less).collect()
    }

    /// The factor's scores, plus those messages.
    pub fn joint(&self, factor: usize, incoming: &[Vec<f64>]) -> Vec<f64> {
        let (weight, factor) = (self.weights[factor], &self.field.factors[factor]);
        let mut joint = Vec::with_capacity(factor.scores.len());
        for_each_cell(&factor.nodes, &self.field.sizes, |cell, states| {
            let told: f64 = incoming.iter().zip(states).map(|(message, &state)| message[state]).sum();
            joint.push(soft(factor.scores[cell]) / weight + told);
        });
        joint
    }

    /// For each node of a factor and each of its states, the highest of the joint scores.
    pub fn max_marginals(&self, factor: usize, joint: &[f64]) -> Vec<Vec<f64>> {
        let nodes = &self.field.factors[factor].nodes;
        let mut tops: Vec<_> =
            nodes.iter().map(|&node| vec![f64::NEG_INFINITY; self.field.sizes[node]]).collect();
        for_each_cell(nodes, &self.field.sizes, |cell, states| {
            tops.iter_mut()
                .zip(states)
                .for_each(|(top, &state)| top[state] = highest(&[top[state], joint[cell]]));
        });
        tops
    }

    /// The same, with the log of the sum in place of the highest.
    pub fn sum_marginals(&self, factor: usize, joint: &[f64]) -> Vec<Vec<f64>> {
        let mut tops = self.max_marginals(factor, joint);
        let mut sums: Vec<_> = tops.iter().map(|top| vec![0.0; top.len()]).collect();
        for_each_cell(&self.field.factors[factor].nodes, &self.field.sizes, |cell, states| {
            for ((sum, top), &state) in sums.iter_mut().zip(&tops).zip(states) {
                sum[state] += (joint[cell] - top[state]).exp();
            }
        });
        tops.iter_mut()
            .flatten()
            .zip(sums.iter().flatten())
            .for_each(|(top, sum): (_, &f64)| *top += sum.ln());
        tops
    }

    /// Replaces one message.
    pub fn send(&mut self, factor: usize, place: usize, message: Vec<f64>) {
        let (node, old) = (self.field.factors[factor].nodes[place], &mut self.sent[factor][place]);
        for ((belief, old), new) in self.beliefs[node].iter_mut().zip(&*old).zip(&message) {
            *belief += self.weights[factor] * (new - old);
        }
        *old = message;
    }

    /// Makes a sweep of belief propagation, with sums or maxima as `marginals` takes them. A message keeps the share
    /// `damping` of its old value. Returns the largest change in one, as a probability.
    pub fn propagate(&mut self, marginals: fn(&Self, usize, &[f64]) -> Vec<Vec<f64>>, damping: f64) -> f64 {
        let mut change: f64 = 0.0;
        for factor in self.next_sweep() {
            let incoming = self.incoming(factor);
            let all = marginals(self, factor, &self.joint(factor, &incoming));
            for (place, (mut message, incoming)) in all.into_iter().zip(incoming).enumerate() {
                message.iter_mut().zip(incoming).for_each(|(score, own)| *score -= own);
                let top = highest(&message);
                for (new, old) in message.iter_mut().zip(&self.sent[factor][place]) {
                    *new = (1.0 - damping) * soft(*new - top) + damping * old;
                    change = change.max((new.exp() - old.exp()).abs());
                }
                self.send(factor, place, message);
            }
        }
        change
    }

    /// A joint state from max-product messages. Each node takes its best state given those before it, so that ties
    /// are broken consistently.
    pub fn decode(&self) -> Vec<usize> {
        let field = &*self.field;
        let mut states = vec![None; field.sizes.len()];
        for &node in &self.order.0 {
            let mut scores = vec![0.0; field.sizes[node]];
            for link in &field.links[node] {
                let mut incoming = self.incoming(link.factor);
                incoming[link.place].fill(0.0);
                for (message, &other) in incoming.iter_mut().zip(&field.factors[link.factor].nodes) {
                    if let Some(chosen) = states[other] {
                        message.fill(f64::NEG_INFINITY);
                        message[chosen] = 0.0;
                    }
                }
                let tops = self.max_marginals(link.factor, &self.joint(link.factor, &incoming));
                scores.iter_mut().zip(&tops[link.place]).for_each(|(score, top)| *score += top);
            }
            states[node] = Some(best(&scores));
        }
        states.into_iter().map(|state| state.unwrap_or(0)).collect()
    }
}
