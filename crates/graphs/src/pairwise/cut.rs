//! The best labelling of a binary, submodular field, as a minimum cut (Greig, Porteous and Seheult 1989).
//!
//! A node that prefers label 0 holds that much excess, and one that prefers label 1 holds a deficit.
//! Push-relabel (Goldberg and Tarjan 1988) moves excess to deficits through the edges. The nodes that
//! can still reach a deficit at the end take label 1.

use super::Graph;
use std::collections::VecDeque;

/// The height of a node that can reach no deficit.
const CUT_OFF: u32 = u32::MAX;

/// What two nodes gain by agreeing, given the scores of their labels 00, 01, 10 and 11.
pub fn coupling([s00, s01, s10, s11]: [f64; 4]) -> f64 {
    (s00 + s11 - s01 - s10) / 2.0
}

/// Whether the coupling is not negative, but for rounding.
pub fn is_submodular(table: [f64; 4]) -> bool {
    coupling(table) >= -1e-12 * (1.0 + table[0].abs() + table[3].abs())
}

/// A binary field as a flow network.
pub struct Network<'g> {
    graph: &'g Graph,
    excess: Vec<f64>,
    /// What each direction of each edge can still carry.
    capacity: Vec<f64>,
    /// A lower bound on each node's distance from a deficit.
    height: Vec<u32>,
}

impl<'g> Network<'g> {
    /// Takes how much each node prefers label 0. Every edge must then be added, in the graph's order.
    pub fn new(graph: &'g Graph, excess: Vec<f64>) -> Self {
        let capacity = Vec::with_capacity(2 * graph.edge_count());
        Self { graph, excess, capacity, height: vec![0; graph.node_count()] }
    }

    /// Adds the next edge. Any table is a cost for disagreeing, plus a score for each of the two nodes.
    pub fn add_edge(&mut self, [i, j]: [usize; 2], table: [f64; 4]) {
        let [s00, s01, s10, s11] = table;
        self.excess[i] += (s00 - s11 + s01 - s10) / 2.0;
        self.excess[j] += (s00 - s11 - s01 + s10) / 2.0;
        self.capacity.extend([coupling(table).max(0.0); 2]);
    }

    /// The best labels. A node that gains nothing by label 1 takes label 0.
    pub fn cut(mut self) -> Vec<u8> {
        loop {
            self.measure_heights();
            if !self.drain() {
                return self.height.iter().map(|&height| u8::from(height != CUT_OFF)).collect();
            }
        }
    }

    /// Sets each height to the true distance from a deficit.
    fn measure_heights(&mut self) {
        // Each node joins the queue at most once.
        let (mut queue, mut first, mut end) = (vec![0; self.excess.len()], 0, 0);
        for (node, (height, &excess)) in self.height.iter_mut().zip(&self.excess).enumerate() {
            *height = if excess < 0.0 { 0 } else { CUT_OFF };
            queue[end] = node;
            end += usize::from(excess < 0.0);
        }
        while first < end {
            let node = queue[first];
            first += 1;
            for link in self.graph.links(node) {
                if self.height[link.neighbour()] == CUT_OFF && self.capacity[link.inward()] > 0.0 {
                    self.height[link.neighbour()] = self.height[node] + 1;
                    queue[end] = link.neighbour();
                    end += 1;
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
                    // `f64::min` is a slow call in WebAssembly.
                    let flow = if room < self.excess[node] { room } else { self.excess[node] };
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
