//! The best labelling of a binary, submodular field, as a minimum cut (Greig, Porteous and Seheult 1989).
//!
//! A node that prefers label 0 holds that much excess, and one that prefers label 1 holds a deficit.
//! Push-relabel (Goldberg and Tarjan 1988) moves excess to deficits through the edges. The nodes that
//! can still reach a deficit at the end take label 1.

use crate::crf::{Graph, Potentials};
use crate::{Error, Result};
use std::collections::VecDeque;

/// The height of a node that can reach no deficit.
const CUT_OFF: u32 = u32::MAX;

/// Fails, with the reason, unless the field is binary and submodular.
pub fn best(potentials: &Potentials) -> Result<Vec<u8>> {
    let mut network = Network::of(potentials)?;
    loop {
        network.measure_heights();
        if !network.drain() {
            return Ok(network.height.iter().map(|&height| u8::from(height != CUT_OFF)).collect());
        }
    }
}

struct Network<'g> {
    graph: &'g Graph,
    excess: Vec<f64>,
    /// What each direction of each edge can still carry.
    capacity: Vec<f64>,
    /// A lower bound on each node's distance from a deficit.
    height: Vec<u32>,
}

impl<'g> Network<'g> {
    fn of(potentials: &Potentials<'g>) -> Result<Self> {
        let (graph, scores) = (potentials.graph, &potentials.scores);
        if scores.label_count != 2 {
            return Err(Error::refused(format!(
                "graph cut needs a binary model, with 2 labels, but this one has {}",
                scores.label_count
            )));
        }
        let mut excess: Vec<f64> = scores.node.chunks(2).map(|score| score[0] - score[1]).collect();
        let mut capacity = Vec::with_capacity(2 * graph.edge_count());
        for ([i, j], &[s00, s01, s10, s11]) in graph.edges().zip(scores.edge.as_chunks().0) {
            // Any table is a cost for disagreeing, plus a score for each of the two nodes.
            let cost = (s00 + s11 - s01 - s10) / 2.0;
            if cost < -1e-12 * (1.0 + s00.abs() + s11.abs()) {
                return Err(Error::refused(format!(
                    "graph cut needs a submodular model, in which neighbours prefer to agree, but nodes \
                     {i} and {j} prefer to differ (their coupling is {cost:.4})"
                )));
            }
            excess[i] += (s00 - s11 + s01 - s10) / 2.0;
            excess[j] += (s00 - s11 - s01 + s10) / 2.0;
            capacity.extend([cost.max(0.0); 2]);
        }
        Ok(Self { graph, excess, capacity, height: vec![0; graph.node_count()] })
    }

    /// Sets each height to the true distance from a deficit.
    fn measure_heights(&mut self) {
        self.height.fill(CUT_OFF);
        let mut queue: VecDeque<_> = (0..self.excess.len()).filter(|&node| self.excess[node] < 0.0).collect();
        queue.iter().for_each(|&node| self.height[node] = 0);
        while let Some(node) = queue.pop_front() {
            for link in self.graph.links(node) {
                if self.height[link.neighbour()] == CUT_OFF && self.capacity[link.inward()] > 0.0 {
                    self.height[link.neighbour()] = self.height[node] + 1;
                    queue.push_back(link.neighbour());
                }
            }
        }
    }

    /// Pushes excess downhill until the heights are due to be measured again. Returns whether any could move.
    fn drain(&mut self) -> bool {
        let is_active = |&node: &usize| self.excess[node] > 0.0 && self.height[node] != CUT_OFF;
        let mut queue: VecDeque<_> = (0..self.excess.len()).filter(is_active).collect();
        let had_work = !queue.is_empty();
        for _ in 0..self.excess.len() {
            let Some(node) = queue.pop_front() else { break };
            let mut lowest = CUT_OFF;
            for link in self.graph.links(node) {
                let (other, room) = (link.neighbour(), self.capacity[link.outward()]);
                if self.height[other] < self.height[node] {
                    let flow = self.excess[node].min(room);
                    if self.excess[other] <= 0.0 && self.excess[other] + flow > 0.0 {
                        queue.push_back(other);
                    }
                    self.excess[node] -= flow;
                    self.excess[other] += flow;
                    self.capacity[link.outward()] -= flow;
                    self.capacity[link.inward()] += flow;
                }
                if self.capacity[link.outward()] > 0.0 {
                    lowest = lowest.min(self.height[other]);
                }
            }
            if self.excess[node] > 0.0 {
                self.height[node] = lowest.saturating_add(1);
                queue.extend((lowest != CUT_OFF).then_some(node));
            }
        }
        had_work
    }
}
