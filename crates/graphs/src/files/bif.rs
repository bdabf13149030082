//! The Bayesian Interchange Format, as bnlearn, pyAgrum, pgmpy and JavaBayes write it.

use super::tokens::{Tokens, at_line};
use crate::model::{check_entry_count, listed, quoted};
use crate::tables::{cell_count, for_each_cell};
use crate::{Factor, Graph, Node};
use descent_lab_settings::Result;

pub fn read(mut tokens: Tokens) -> Result<Graph> {
    // A table may come before the nodes that it names, so the tables are read last.
    let (mut nodes, mut tables) = (Vec::new(), Vec::new());
    while tokens.peek().is_some() {
        if tokens.accept("variable") {
            nodes.push(variable(&mut tokens)?);
        } else if tokens.accept("probability") {
            tables.push(tokens.clone());
            tokens.skip_past("}")?;
        } else if tokens.accept("network") {
            tokens.skip_past("}")?;
        } else {
            return Err(tokens.unexpected("\"variable\" or \"probability\""));
        }
    }
    let (named, mut entries) = (Graph::new(nodes.clone(), Vec::new(), Some(false))?, 0.0);
    let factors =
        tables.iter_mut().map(|tokens| probability(tokens, &named, &mut entries)).collect::<Result<_>>()?;
    Graph::new(nodes, factors, Some(true))
}

/// Reads names up to the next bracket or bar. Commas part them or, if there are none and `is_one` does not say that
/// the words make one name, spaces do.
fn names(tokens: &mut Tokens, is_one: impl Fn(&str) -> bool) -> Vec<String> {
    let mut words = || std::iter::from_fn(|| tokens.word()).collect::<Vec<_>>();
    let first = words();
    let mut names = vec![first.join(" ")];
    while tokens.accept(",") {
        names.push(std::iter::from_fn(|| tokens.word()).collect::<Vec<_>>().join(" "));
    }
    if names.len() == 1 && !is_one(&names[0]) { first.into_iter().map(String::from).collect() } else { names }
}

fn variable(tokens: &mut Tokens) -> Result<Node> {
    let (line, name, mut states) = (tokens.line, names(tokens, |_| true).join(","), Vec::new());
    tokens.expect("{")?;
    while !tokens.accept("}") {
        if tokens.accept("property") {
            tokens.skip_past(";")?;
            continue;
        }
        ["type", "discrete", "["].into_iter().try_for_each(|token| tokens.expect(token))?;
        let count: usize = tokens.number("the count of states")?;
        ["]", "{"].into_iter().try_for_each(|token| tokens.expect(token))?;
        states = names(tokens, |_| count == 1);
        tokens.expect("}")?;
        tokens.accept(";");
        if states.len() != count {
            return Err(at_line(
                line,
                format!("{} is said to have {count} states, but lists {}", quoted(&name), states.len()),
            ));
        }
    }
    Ok(Node { name, states, at: None })
}

/// Reads the entries up to a semicolon. Fails unless there are `count`.
fn entries(tokens: &mut Tokens, count: usize, child: &str) -> Result<Vec<f64>> {
    let (line, mut entries) = (tokens.line, Vec::new());
    while !tokens.accept(";") {
        entries.push(tokens.entry()?);
        tokens.accept(",");
    }
    match entries.len() == count {
        true => Ok(entries),
        false => Err(at_line(
            line,
            format!("the table of {child} has {} entries here, but must have {count}", entries.len()),
        )),
    }
}

/// Reads one table, and adds its size to `entry_count`.
fn probability(tokens: &mut Tokens, graph: &Graph, entry_count: &mut f64) -> Result<Factor> {
    let (line, is_node) = (tokens.line, |name: &str| graph.find("", name).is_ok());
    tokens.expect("(")?;
    let mut all = names(tokens, is_node);
    if tokens.accept("|") {
        all.extend(names(tokens, is_node));
    }
    [")", "{"].into_iter().try_for_each(|token| tokens.expect(token))?;
    let mut nodes =
        all.iter().map(|name| graph.find(&format!("line {line}"), name)).collect::<Result<Vec<_>>>()?;
    if nodes.is_empty() {
        return Err(at_line(line, "a table names no node"));
    }
    nodes.rotate_left(1);
    *entry_count += cell_count(&nodes, graph.sizes());
    check_entry_count(*entry_count)?;
    let (parents, size, child) =
        (&nodes[..nodes.len() - 1], graph.sizes()[nodes[nodes.len() - 1]], quoted(&all[0]));
    let (mut rows, mut default) = (vec![None; cell_count(parents, graph.sizes()) as usize], None);
    while !tokens.accept("}") {
        let line = tokens.line;
        if tokens.accept("property") {
            tokens.skip_past(";")?;
        } else if tokens.accept("default") {
            default = Some(entries(tokens, size, &child)?);
        } else if tokens.accept("table") {
            // In a whole table, the child varies slowest.
            let (count, table) = (rows.len(), entries(tokens, rows.len() * size, &child)?);
            rows =
                (0..count).map(|row| Some(table[row..].iter().step_by(count).copied().collect())).collect();
        } else if rows[row_of(tokens, graph, parents)?].replace(entries(tokens, size, &child)?).is_some() {
            return Err(at_line(line, format!("the table of {child} has this row twice")));
        }
    }
    let (mut table, mut missing) = (Vec::new(), None);
    for_each_cell(parents, graph.sizes(), |row, states| match rows[row].as_ref().or(default.as_ref()) {
        Some(row) => table.extend(row),
        None => {
            _ = missing.get_or_insert_with(|| {
                listed(parents.iter().zip(states).map(|(&node, &state)| &graph.nodes()[node].states[state]))
            })
        }
    });
    match missing {
        Some(_) if parents.is_empty() => Err(at_line(line, format!("the table of {child} has no entries"))),
        Some(states) => Err(at_line(line, format!("the table of {child} has no row for {states}"))),
        None => Ok(Factor { nodes, table }),
    }
}

/// Reads the parents' states in their brackets, and gives the number of that row.
fn row_of(tokens: &mut Tokens, graph: &Graph, parents: &[usize]) -> Result<usize> {
    let line = tokens.line;
    tokens.expect("(")?;
    let states = names(tokens, |_| parents.len() == 1);
    tokens.expect(")")?;
    if states.len() != parents.len() {
        return Err(at_line(
            line,
            format!("a row gives {} states for {} parents", states.len(), parents.len()),
        ));
    }
    let mut pairs = parents.iter().zip(&states);
    pairs.try_fold(0, |row, (&node, state)| {
        Ok(row * graph.sizes()[node] + graph.find_state(&format!("line {line}"), node, state)?)
    })
}
