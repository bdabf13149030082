//! A graph as a config holds it: `{ nodes, factors, directed }`.

use super::{Factor, Graph, MOST_STATES, Node, index_of, no_such_node};
use descent_lab_settings::{Error, Form, Result, Value};

impl Graph {
    /// Reads and checks a graph. Errors call it `path`.
    pub fn read(path: &str, given: &Value) -> Result<Self> {
        let mut form = Form::new(path, given)?;
        let (nodes, factors) = (form.raw("nodes", ""), form.raw("factors", ""));
        let directed = form.field("directed", "", "").flag(false)?;
        let directed = form.given("directed").map(|_| directed);
        form.finish()?;
        let nodes = each(&format!("{path}.nodes"), nodes, read_node)?;
        let by_name = index_of(&nodes)?;
        let factors =
            each(&format!("{path}.factors"), factors.or(Some(&Value::List(Vec::new()))), |mut form| {
                let (names, table) = (form.raw("nodes", ""), form.raw("table", ""));
                let (names_path, table_path) = (form.path("nodes"), form.path("table"));
                form.finish()?;
                let find = |name: &String| {
                    by_name.get(name).copied().ok_or_else(|| no_such_node(&names_path, name, &nodes))
                };
                let scope = read_names(&names_path, names)?.iter().map(find).collect::<Result<Vec<_>>>()?;
                let sizes: Vec<_> = scope.iter().map(|&node| nodes[node].states.len()).collect();
                Ok(Factor { table: read_table(&table_path, table, &sizes)?, nodes: scope })
            })?;
        Self::new(nodes, factors, directed)
    }

    /// What [`Graph::read`] takes.
    pub fn to_value(&self) -> Value {
        let texts =
            |names: &mut dyn Iterator<Item = &String>| Value::List(names.cloned().map(Value::Text).collect());
        let node = |Node { name, states, at }: &Node| {
            let members = [("name", name.as_str().into()), ("states", texts(&mut states.iter()))];
            Value::object(members.into_iter().chain(at.map(|at| ("at", at.into()))))
        };
        let factor = |Factor { nodes, table }: &Factor| {
            let names = texts(&mut nodes.iter().map(|&node| &self.nodes[node].name));
            Value::object([("nodes", names), ("table", table.clone().into())])
        };
        Value::object([
            ("directed", self.is_directed().into()),
            ("nodes", Value::List(self.nodes.iter().map(node).collect())),
            ("factors", Value::List(self.factors.iter().map(factor).collect())),
        ])
    }
}

/// A name as a user may give it. A number or a flag stands for its text.
pub(crate) fn name_in(given: &Value) -> Option<String> {
    match given {
        Value::Text(text) => Some(text.clone()),
        Value::Number(_) | Value::Flag(_) => Some(given.to_string()),
        _ => None,
    }
}

fn invalid(path: &str, given: Option<&Value>, allowed: &str) -> Error {
    Error::invalid(path, given.map_or("missing".into(), Value::to_string), allowed)
}

fn each<T>(path: &str, given: Option<&Value>, read: impl Fn(Form) -> Result<T>) -> Result<Vec<T>> {
    let items = given.and_then(Value::as_list).ok_or_else(|| invalid(path, given, "a list of objects"))?;
    items.iter().enumerate().map(|(index, item)| read(Form::new(format!("{path}[{index}]"), item)?)).collect()
}

fn read_names(path: &str, given: Option<&Value>) -> Result<Vec<String>> {
    match given {
        Some(Value::List(items)) => items.iter().map(name_in).collect(),
        Some(Value::Numbers(numbers)) => numbers.iter().map(|&number| name_in(&number.into())).collect(),
        _ => None,
    }
    .ok_or_else(|| invalid(path, given, "a list of names"))
}

fn read_node(mut form: Form) -> Result<Node> {
    let (name, states, at) = (form.raw("name", ""), form.raw("states", ""), form.raw("at", ""));
    let [name_path, states_path, at_path] = ["name", "states", "at"].map(|key| form.path(key));
    form.finish()?;
    let place = |at: &Value| at.as_numbers().and_then(|at| at[..].try_into().ok());
    Ok(Node {
        name: name.and_then(name_in).ok_or_else(|| invalid(&name_path, name, "text"))?,
        states: match states {
            Some(&Value::Number(count))
                if count.fract() == 0.0 && (1.0..=MOST_STATES as f64).contains(&count) =>
            {
                (0..count as usize).map(|state| state.to_string()).collect()
            }
            _ => read_names(&states_path, states)?,
        },
        at: at.map(|given| place(given).ok_or_else(|| invalid(&at_path, at, "two numbers"))).transpose()?,
    })
}

/// Reads a list of numbers, or of rows. A list of rows must split the table between two of its nodes.
fn read_table(path: &str, given: Option<&Value>, sizes: &[usize]) -> Result<Vec<f64>> {
    if let Some(numbers) = given.and_then(Value::as_numbers) {
        return Ok(numbers.into_owned());
    }
    let rows = given.and_then(Value::as_list).ok_or_else(|| invalid(path, given, "a list of numbers"))?;
    let count_of = |sizes: &[usize]| sizes.iter().map(|&size| size as f64).product::<f64>();
    let Some(split) = (0..=sizes.len()).find(|&split| count_of(&sizes[..split]) == rows.len() as f64) else {
        return Err(invalid(path, given, &format!("a list of numbers, or rows of the shape {sizes:?}")));
    };
    let (mut table, length) = (Vec::new(), count_of(&sizes[split..]));
    for (index, row) in rows.iter().enumerate() {
        let path = format!("{path}[{index}]");
        let entries = read_table(&path, Some(row), &sizes[split..])?;
        if entries.len() as f64 != length {
            return Err(invalid(&path, Some(row), &format!("a list of {length} numbers")));
        }
        table.extend(entries);
    }
    Ok(table)
}
