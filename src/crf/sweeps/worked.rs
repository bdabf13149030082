//! Belief propagation's messages as probabilities, with the arithmetic of the next ones, to check by hand.

use crate::crf::Potentials;
use crate::crf::inference::messages::Messages;
use crate::crf::potentials::softmax;
use serde::Serialize;

/// One message. Each list has a number for each label.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct WorkedMessage {
    /// The pixel that sends it.
    pub from: usize,
    /// The pixel that gets it.
    pub to: usize,
    /// The message as it stands, scaled to a sum of 1.
    pub now: Vec<f64>,
    /// The sender's own evidence, times the messages that it gets from its other neighbours.
    pub product: Vec<f64>,
    /// For each label of the receiver: the sum of those products, each times exp J if the labels agree.
    pub sums: Vec<f64>,
    /// The sums, scaled to a sum of 1. It is the next message, when all are renewed at once.
    pub next: Vec<f64>,
}

/// Scores as probabilities.
pub fn shares(scores: &[f64]) -> Vec<f64> {
    let mut shares = scores.to_vec();
    softmax(&mut shares);
    shares
}

/// Every message of a field.
pub fn all(potentials: &Potentials, messages: &Messages) -> Vec<WorkedMessage> {
    let (graph, k, mut worked) = (potentials.graph, potentials.label_count(), Vec::new());
    for from in 0..graph.node_count() {
        for &link in graph.links(from) {
            let mut product = shares(potentials.scores.of_node(from));
            for other in graph.links(from).iter().filter(|other| other.edge() != link.edge()) {
                product
                    .iter_mut()
                    .zip(shares(messages.along(other.inward())))
                    .for_each(|(p, share)| *p *= share);
            }
            let sum =
                |theirs| (0..k).map(|mine| product[mine] * potentials.across(link, mine, theirs).exp()).sum();
            let sums: Vec<f64> = (0..k).map(sum).collect();
            let next = sums.iter().map(|sum| sum / sums.iter().sum::<f64>()).collect();
            let now = shares(messages.along(link.outward()));
            worked.push(WorkedMessage { from, to: link.neighbour(), now, product, sums, next });
        }
    }
    worked
}
