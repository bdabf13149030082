//! The graphs that come with the crate. Their numbers are made up.

use super::Graph;
use descent_lab_settings::{Choice, Result, Value};

/// A built-in graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Example {
    /// A directed graph in which two causes share an effect.
    Late,
    /// A directed graph with a loop, of faults and their signs.
    Greenhouse,
    /// An undirected graph of one node and the six that it is joined to.
    Hub,
    /// An undirected graph of six nodes with two loops.
    Friends,
    /// An undirected ring whose nodes strongly agree, so that it has two distant modes.
    Herd,
    /// A hidden Markov model of four days, whose tables repeat.
    Weather,
    /// One node, to start a directed graph from.
    NewDirected,
    /// One node, to start an undirected graph from.
    NewUndirected,
}

impl Choice for Example {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Late, "late", "Late for class"),
        (Self::Greenhouse, "greenhouse", "A greenhouse"),
        (Self::Weather, "weather", "Four days of weather"),
        (Self::Friends, "friends", "Six friends"),
        (Self::Hub, "hub", "A hub"),
        (Self::Herd, "herd", "A herd"),
        (Self::NewDirected, "newDirected", "New, with arrows"),
        (Self::NewUndirected, "newUndirected", "New, without arrows"),
    ];
}

impl Example {
    /// Reads it.
    pub fn graph(self) -> Result<Graph> {
        let text = match self {
            Self::Late => include_str!("../../samples/late.json"),
            Self::Greenhouse => include_str!("../../samples/greenhouse.json"),
            Self::Hub => include_str!("../../samples/hub.json"),
            Self::Friends => include_str!("../../samples/friends.json"),
            Self::Herd => include_str!("../../samples/herd.json"),
            Self::Weather => include_str!("../../samples/weather.json"),
            Self::NewDirected => include_str!("../../samples/new-directed.json"),
            Self::NewUndirected => include_str!("../../samples/new-undirected.json"),
        };
        Graph::read(self.key(), &Value::from_json(text)?)
    }
}
