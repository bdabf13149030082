//! Places the nodes on a grid by simulated annealing, so that edges are short, point down and cross little.

use super::Graph;
use crate::Generator;
use rand::{RngExt, SeedableRng};

/// A larger graph is put in rows as it is listed.
const MOST_ANNEALED: usize = 1000;
/// Crossings cost time in the square of the edges to count, so with more edges only lengths matter.
const MOST_UNTANGLED: usize = 90;
/// Moves that are tried for each node.
const MOVES: usize = 2000;
/// The grid has this many places for each node, which leaves room for the edges.
const ROOM: f64 = 1.7;
/// A node is drawn about this many times as wide as high.
const ASPECT: f64 = 1.6;
/// What each fault costs, as a length of edge in rows.
const CROSSING: f64 = 2.0;
const THROUGH_A_NODE: f64 = 4.0;
const LEVEL_ARROW: f64 = 3.0;
const UPWARD_ARROW: f64 = 8.0;
/// At the first temperature any one fault is readily accepted, and at the last none is.
const TEMPERATURES: [f64; 2] = [6.0, 0.15];

type Place = [i32; 2];

struct Layout {
    places: Vec<Place>,
    edges: Vec<[usize; 2]>,
    /// The edges of each node.
    incident: Vec<Vec<usize>>,
    is_directed: bool,
}

impl Graph {
    /// Each arrow from a parent to its child or, in an undirected graph, each pair of nodes that share a table.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        let mut edges = Vec::new();
        for nodes in self.factors.iter().map(|factor| &factor.nodes) {
            let first_head = if self.is_directed() { nodes.len() - 1 } else { 0 };
            for (place, &to) in nodes.iter().enumerate().skip(first_head) {
                let ends = |&from: &usize| {
                    if self.is_directed() { [from, to] } else { [from.min(to), from.max(to)] }
                };
                edges.extend(nodes[..place].iter().map(ends));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// The graph with a place for every node. If any lacks one, all are placed anew.
    pub fn laid_out(mut self) -> Self {
        if self.nodes.iter().all(|node| node.at.is_some()) {
            return self;
        }
        let (count, edges) = (self.nodes.len(), self.edges());
        let columns = (ROOM * count as f64 / ASPECT).sqrt().ceil() as usize;
        let rows = (ROOM * count as f64 / columns as f64).ceil() as usize + 1;
        let mut incident = vec![Vec::new(); count];
        edges
            .iter()
            .enumerate()
            .for_each(|(edge, ends)| ends.iter().for_each(|&node| incident[node].push(edge)));
        let places = (0..count).map(|node| [(node % columns) as i32, (node / columns) as i32]).collect();
        let mut layout = Layout { places, edges, incident, is_directed: self.is_directed() };
        if layout.edges.len().max(count) <= MOST_ANNEALED {
            layout.anneal(columns, rows);
        }
        let corner = [0, 1].map(|axis| layout.places.iter().map(|place| place[axis]).min().unwrap_or(0));
        for (node, place) in self.nodes.iter_mut().zip(layout.places) {
            node.at = Some([0, 1].map(|axis| f64::from(place[axis] - corner[axis])));
        }
        self
    }
}

impl Layout {
    fn anneal(&mut self, columns: usize, rows: usize) {
        let (count, mut generator) = (self.places.len(), Generator::seed_from_u64(0));
        let mut occupants: Vec<_> = (0..columns * rows).map(|cell| (cell < count).then_some(cell)).collect();
        let cell_of = |[column, row]: Place| row as usize * columns + column as usize;
        let [hot, cold] = TEMPERATURES;
        for turn in 0..MOVES * count {
            let done = turn as f64 / (MOVES * count) as f64;
            // Moves get shorter as it cools, since few long ones are accepted by then.
            let (node, reach) = (turn % count, 2 + ((1.0 - done).powi(2) * rows as f64) as i32);
            let from = self.places[node];
            let mut near = |at: i32, end: usize| {
                generator.random_range((at - reach).max(0)..(at + reach + 1).min(end as i32))
            };
            let to = [near(from[0], columns), near(from[1], rows)];
            let other = occupants[cell_of(to)];
            let cost = |layout: &Self| {
                layout.cost_around(node) + other.map_or(0.0, |other| layout.cost_around(other))
            };
            let mut put = |layout: &mut Self, mine: Place, theirs: Place| {
                layout.places[node] = mine;
                other.inspect(|&other| layout.places[other] = theirs);
                occupants.swap(cell_of(from), cell_of(to));
            };
            let before = cost(self);
            put(self, to, from);
            if cost(self) - before > -hot * (cold / hot).powf(done) * generator.random::<f64>().ln() {
                put(self, from, to);
            }
        }
    }

    /// The part of the cost that depends on where a node is.
    fn cost_around(&self, node: usize) -> f64 {
        let ends = |edge: &[usize; 2]| edge.map(|node| self.places[node]);
        let mine = || self.incident[node].iter().map(|&edge| ends(&self.edges[edge]));
        let mut cost: f64 = mine().map(|edge| self.edge_cost(edge)).sum();
        if self.edges.len() <= MOST_UNTANGLED {
            let mut hidden = self.edges.iter().filter(|edge| passes(ends(edge), self.places[node])).count();
            for edge in mine() {
                hidden += self.places.iter().filter(|&&place| passes(edge, place)).count();
                cost += CROSSING * self.edges.iter().filter(|other| cross(edge, ends(other))).count() as f64;
            }
            cost += THROUGH_A_NODE * hidden as f64;
        }
        cost
    }

    fn edge_cost(&self, [from, to]: [Place; 2]) -> f64 {
        let (across, down) = (f64::from(to[0] - from[0]), f64::from(to[1] - from[1]));
        let direction = match down {
            0.0 if self.is_directed => LEVEL_ARROW,
            ..0.0 if self.is_directed => UPWARD_ARROW,
            _ => 0.0,
        };
        (across * across + down * down).sqrt() + direction
    }
}

/// Twice the signed area of the triangle of an edge and a place.
fn side([a, b]: [Place; 2], place: Place) -> i32 {
    (b[0] - a[0]) * (place[1] - a[1]) - (b[1] - a[1]) * (place[0] - a[0])
}

fn cross(first: [Place; 2], second: [Place; 2]) -> bool {
    side(first, second[0]) * side(first, second[1]) < 0 && side(second, first[0]) * side(second, first[1]) < 0
}

/// Whether an edge runs under a node other than its ends. A node fills about two thirds of its place each way.
fn passes(edge @ [a, b]: [Place; 2], place: Place) -> bool {
    let is_between = |axis: usize| (a[axis] - place[axis]) * (b[axis] - place[axis]) <= 0;
    let reach = (b[0] - a[0]).abs() + (b[1] - a[1]).abs();
    is_between(0) && is_between(1) && place != a && place != b && 3 * side(edge, place).abs() <= reach
}
