//! Which nodes are neighbours.

use descent_lab_settings::{Error, Result};

const MOST_NODES: usize = 1 << 22;
const MOST_EDGES: usize = 1 << 23;

/// An undirected graph.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: Vec<[u32; 2]>,
    /// Where each node's links begin in `links`.
    starts: Vec<u32>,
    links: Vec<Link>,
}

/// An edge as one of its two nodes sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    neighbour: u32,
    arc: u32,
}

impl Link {
    /// The other node.
    pub fn neighbour(self) -> usize {
        self.neighbour as usize
    }

    /// The number of the edge.
    pub fn edge(self) -> usize {
        self.outward() / 2
    }

    /// The number of the direction from this node to its neighbour. Each edge has two.
    pub fn outward(self) -> usize {
        self.arc as usize
    }

    /// The number of the direction from the neighbour to this node.
    pub fn inward(self) -> usize {
        self.outward() ^ 1
    }

    /// Where the pair (this node's label, the neighbour's) stands in a table of `k × k` for each edge.
    pub fn slot(self, k: usize, mine: usize, theirs: usize) -> usize {
        let (first, second) = if self.arc & 1 == 0 { (mine, theirs) } else { (theirs, mine) };
        (self.edge() * k + first) * k + second
    }
}

impl Graph {
    /// Fails if the graph is empty or huge, or if an edge does not join two different nodes of it.
    pub fn new(node_count: usize, edges: &[[usize; 2]]) -> Result<Self> {
        if !(1..=MOST_NODES).contains(&node_count) {
            return Err(Error::invalid("the node count", node_count, format!("from 1 to {MOST_NODES}")));
        }
        if edges.len() > MOST_EDGES {
            return Err(Error::invalid("the edge count", edges.len(), format!("at most {MOST_EDGES}")));
        }
        if let Some(e) = edges.iter().position(|&[i, j]| i == j || i.max(j) >= node_count) {
            let allowed = format!("two different nodes below {node_count}");
            return Err(Error::invalid(format!("edges[{e}]"), format!("{:?}", edges[e]), allowed));
        }
        Ok(Self::link(node_count, edges.iter().map(|edge| edge.map(|node| node as u32)).collect()))
    }

    /// Pixels in row-major order, each joined to the one on its right and the one below.
    pub fn grid(width: usize, height: usize) -> Self {
        let edges = grid_edges(width, height).map(|edge| edge.map(|node| node as u32));
        Self::link(width * height, edges.collect())
    }

    fn link(node_count: usize, edges: Vec<[u32; 2]>) -> Self {
        let mut starts = vec![0; node_count + 1];
        edges.as_flattened().iter().for_each(|&node| starts[node as usize + 1] += 1);
        (0..node_count).for_each(|node| starts[node + 1] += starts[node]);
        let (mut next, mut links) = (starts.clone(), vec![Link::default(); 2 * edges.len()]);
        let ends = edges.as_flattened();
        for (arc, &node) in ends.iter().enumerate() {
            links[next[node as usize] as usize] = Link { neighbour: ends[arc ^ 1], arc: arc as u32 };
            next[node as usize] += 1;
        }
        Self { edges, starts, links }
    }

    /// The count of nodes.
    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The count of edges.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The first and second node of each edge.
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.edges.iter().map(|edge| edge.map(|node| node as usize))
    }

    /// The edges of a node.
    #[inline]
    pub fn links(&self, node: usize) -> &[Link] {
        &self.links[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// Whether it has no loop.
    pub fn is_forest(&self) -> bool {
        self.edge_count() < self.node_count() && self.edge_count() + self.walk().1 == self.node_count()
    }

    /// The nodes breadth first, so that in a tree each follows its parent, and the count of components.
    pub fn walk(&self) -> (Vec<usize>, usize) {
        let (mut order, mut seen, mut components) = (Vec::new(), vec![false; self.node_count()], 0);
        for root in 0..self.node_count() {
            if std::mem::replace(&mut seen[root], true) {
                continue;
            }
            components += 1;
            let mut next = order.len();
            order.push(root);
            while let Some(&node) = order.get(next) {
                let neighbours = self.links(node).iter().map(|link| link.neighbour());
                order.extend(neighbours.filter(|&other| !std::mem::replace(&mut seen[other], true)));
                next += 1;
            }
        }
        (order, components)
    }
}

/// The edges of [`Graph::grid`], each from its upper or left pixel.
pub fn grid_edges(width: usize, height: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..height).flat_map(move |y| {
        (0..width).flat_map(move |x| {
            let i = y * width + x;
            (x + 1 < width)
                .then_some([i, i + 1])
                .into_iter()
                .chain((y + 1 < height).then_some([i, i + width]))
        })
    })
}
