//! The format of the UAI competitions. It has no names, so nodes and states are named by their numbers, from 0.

use super::tokens::{Tokens, at_line};
use crate::tables::cell_count;
use crate::{Factor, Graph, MOST_STATES, Node};
use descent_lab_settings::Result;

pub fn read(mut tokens: Tokens) -> Result<Graph> {
    // Many files that say BAYES have had evidence multiplied in. Those are the same product, without arrows.
    let directed =
        if tokens.accept("BAYES") { None } else { tokens.expect("MARKOV").map(|()| Some(false))? };
    let sizes = counted(&mut tokens, "the count of nodes", |tokens| {
        under(tokens, "a count of states", 1, MOST_STATES + 1)
    })?;
    let scopes = counted(&mut tokens, "the count of tables", |tokens| {
        counted(tokens, "the count of a table's nodes", |tokens| {
            under(tokens, "a node's number", 0, sizes.len())
        })
    })?;
    let mut factors = Vec::new();
    for nodes in scopes {
        let (line, cells) = (tokens.line, cell_count(&nodes, &sizes));
        let count: usize = tokens.clone().number("the count of a table's entries")?;
        if count as f64 != cells {
            return Err(at_line(
                line,
                format!("the table over the nodes {nodes:?} has {count} entries, but must have {cells}"),
            ));
        }
        factors.push(Factor {
            nodes,
            table: counted(&mut tokens, "the count of a table's entries", Tokens::entry)?,
        });
    }
    if tokens.peek().is_some() {
        return Err(tokens.unexpected("the end of the file, after the last table"));
    }
    let node = |(index, &size): (usize, &usize)| Node {
        name: index.to_string(),
        states: (0..size).map(|state| state.to_string()).collect(),
        at: None,
    };
    Graph::new(sizes.iter().enumerate().map(node).collect(), factors, directed)
}

/// Reads a count, and then as many items.
fn counted<'t, T>(
    tokens: &mut Tokens<'t>,
    what: &str,
    read: impl Fn(&mut Tokens<'t>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..tokens.number::<usize>(what)?).map(|_| read(tokens)).collect()
}

fn under(tokens: &mut Tokens, what: &str, least: usize, end: usize) -> Result<usize> {
    let (line, number) = (tokens.line, tokens.number(what)?);
    match (least..end).contains(&number) {
        true => Ok(number),
        false => Err(at_line(
            line,
            format!("{what} is {number}, but must be from {least} to {}", end.saturating_sub(1)),
        )),
    }
}
