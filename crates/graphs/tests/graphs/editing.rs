//! Edits, and the layout.

use crate::support::*;
use descent_lab_graphs::{Edit, Example, Graph};
use descent_lab_settings::Choice;

fn edited(start: Example, edits: impl IntoIterator<Item = Edit>) -> descent_lab_settings::Result<Graph> {
    edits
        .into_iter()
        .try_fold(start.graph()?, |graph, edit| Ok(graph.edited(&vec![None; graph.nodes().len()], edit)?.0))
}

fn states(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

#[test]
fn every_example_is_valid_and_survives_a_round_trip() {
    for (example, ..) in Example::ALL {
        let graph = example.graph().unwrap();
        let again = Graph::read("graph", &graph.to_value()).unwrap();
        assert_eq!(
            (again.nodes(), again.factors(), again.is_directed()),
            (graph.nodes(), graph.factors(), graph.is_directed())
        );
    }
}

#[test]
fn a_row_typed_from_left_to_right_keeps_what_was_typed() {
    let typed = [0.2, 0.7, 0.1].into_iter().enumerate().map(|(cell, value)| Edit::SetEntry {
        factor: 0,
        cell,
        value,
    });
    let edits =
        [Edit::SetStates { node: 0, states: states(&["low", "middle", "high"]) }].into_iter().chain(typed);
    assert_eq!(edited(Example::NewDirected, edits).unwrap().factors()[0].table, [0.2, 0.7, 0.1]);
}

#[test]
fn joining_and_renaming_change_no_probability() {
    let before = brute_force(&Example::Late.graph().unwrap(), &vec![None; 5]).unwrap();
    let edits =
        [Edit::Join { from: 3, to: 4 }, Edit::SetStates { node: 2, states: states(&["early", "late"]) }];
    let after = brute_force(&edited(Example::Late, edits).unwrap(), &vec![None; 5]).unwrap();
    assert!(distance(&before.marginals, &after.marginals) < 1e-15);
}

#[test]
fn evidence_follows_its_node_and_its_state() {
    let graph = Example::Late.graph().unwrap();
    let (graph, evidence) =
        graph.edited(&[Some(1), None, Some(1), None, None], Edit::RemoveNode { node: 0 }).unwrap();
    let (graph, evidence) = graph
        .edited(&evidence, Edit::SetStates { node: 1, states: states(&["yes", "maybe", "no"]) })
        .unwrap();
    assert_eq!(graph.evidence_to_value(&evidence), json(r#"{ "Late": "yes" }"#));
}

#[test]
fn an_arrow_may_not_close_a_cycle() {
    let error = edited(Example::Late, [Edit::Join { from: 4, to: 0 }]).unwrap_err();
    assert_eq!(error.to_string(), "the arrows form a cycle: Overslept → Late → Missed quiz → Overslept");
}

#[test]
fn the_layout_gives_each_node_its_own_place() {
    let graph = grid(4, 2, 0).laid_out();
    let mut places: Vec<_> =
        graph.nodes().iter().map(|node| node.at.unwrap().map(|part| part as i32)).collect();
    places.sort_unstable();
    places.dedup();
    assert_eq!(places.len(), 16);
}

#[test]
fn a_tiny_entry_outlasts_the_removal_of_a_parent() {
    let rare = |cell| Edit::SetEntry { factor: 1, cell, value: 1e-20 };
    let edits = [Edit::AddNode { at: None }, Edit::Join { from: 0, to: 1 }, rare(0), rare(2)];
    let graph =
        edited(Example::NewDirected, edits.into_iter().chain([Edit::RemoveNode { node: 0 }])).unwrap();
    assert_eq!(graph.factors()[0].table, [1e-20, 1.0], "the mean of two equal rows is that row");
}
