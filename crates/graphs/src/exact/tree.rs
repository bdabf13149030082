//! The tree of cliques that an elimination makes. It depends on the tables' nodes, and not on their entries.

use super::order::{MOST_MEASURED, Order, Step};
use crate::Field;
use crate::tables::cell_count;
use descent_lab_settings::{Error, Result};
use serde::Serialize;

/// The most cells of one table, which take 256 MB.
const MOST_CELLS: f64 = (1 << 25) as f64;
/// The most cells of all messages, each of which is held in both directions.
const MOST_MESSAGE_CELLS: f64 = (1 << 25) as f64;
/// A tree with fewer cells is passed over in less time than a second order takes to find.
const WORTH_ANOTHER_ORDER: f64 = 2e6;

/// A set of nodes over which one table is worked out.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Clique {
    /// The nodes that it shares with its parent, and then those that are summed out in it.
    pub nodes: Vec<usize>,
    /// How many it shares.
    pub shared: usize,
    /// The clique that it sends its message to, which comes later in the list.
    pub parent: Option<usize>,
    /// The cliques that send it theirs.
    pub children: Vec<usize>,
    /// The model's factors that are multiplied in here.
    pub factors: Vec<usize>,
}

impl Clique {
    /// The nodes that its message is over.
    pub fn separator(&self) -> &[usize] {
        &self.nodes[..self.shared]
    }

    /// The nodes that are summed out in it.
    pub fn eliminated(&self) -> &[usize] {
        &self.nodes[self.shared..]
    }
}

/// Cliques joined into trees, in which all that have one node are connected.
#[derive(Clone, Debug)]
pub struct JunctionTree {
    pub(super) sizes: Vec<usize>,
    /// The nodes of each factor.
    pub(super) scopes: Vec<Vec<usize>>,
    pub(super) cliques: Vec<Clique>,
}

impl JunctionTree {
    /// The tree of variable elimination, with a clique for each node, by the best order that is found.
    /// Fails at once, with the width, if its tables would be too large.
    pub fn of(field: &Field) -> Result<Self> {
        Self::over(field.sizes.clone(), scopes_of(field))
    }

    /// The same, by a chosen order that starts with the nodes in `first`.
    pub fn in_order(field: &Field, order: Order, first: &[usize]) -> Result<Self> {
        let scopes = scopes_of(field);
        Self::from_steps(order.steps(&field.sizes, &scopes, first), field.sizes.clone(), scopes)
    }

    pub(super) fn over(sizes: Vec<usize>, scopes: Vec<Vec<usize>>) -> Result<Self> {
        let cells = |steps: &[Step]| {
            steps.iter().map(|(node, others)| sizes[*node] as f64 * cell_count(others, &sizes)).sum::<f64>()
        };
        let mut steps = Order::MinFill.steps(&sizes, &scopes, &[]);
        // The listed order suits a grid, on which both rules do badly.
        for order in [Order::MinWeight, Order::Listed] {
            if cells(&steps) > WORTH_ANOTHER_ORDER {
                let other = order.steps(&sizes, &scopes, &[]);
                steps = if cells(&other) < cells(&steps) { other } else { steps };
            }
        }
        Self::from_steps(steps, sizes, scopes)
    }

    fn from_steps(steps: Vec<Step>, sizes: Vec<usize>, scopes: Vec<Vec<usize>>) -> Result<Self> {
        let mut turns = vec![usize::MAX; sizes.len()];
        steps.iter().enumerate().for_each(|(turn, &(node, _))| turns[node] = turn);
        let first_of = |nodes: &[usize]| nodes.iter().map(|&node| turns[node]).min();
        let clique = |(node, mut nodes): Step| {
            // Cliques that list their nodes in one order are walked through together in long runs.
            nodes.sort_unstable_by_key(|&node| std::cmp::Reverse(turns[node]));
            let (parent, shared) = (first_of(&nodes), nodes.len());
            nodes.push(node);
            Clique { nodes, shared, parent, ..Clique::default() }
        };
        let mut tree = Self { cliques: steps.into_iter().map(clique).collect(), sizes, scopes };
        tree.check_size()?;
        for (factor, scope) in tree.scopes.iter().enumerate() {
            first_of(scope).inspect(|&clique| tree.cliques[clique].factors.push(factor));
        }
        for child in 0..tree.cliques.len() {
            tree.cliques[child].parent.inspect(|&parent| tree.cliques[parent].children.push(child));
        }
        Ok(tree)
    }

    fn check_size(&self) -> Result<()> {
        let largest = self.cliques.iter().map(|clique| self.cells(clique)).fold(0.0, f64::max);
        let (cells, limit, holder) = match (largest, self.message_cells()) {
            (cells, _) if cells > MOST_CELLS => (cells, MOST_CELLS, "its largest table"),
            (_, cells) if cells > MOST_MESSAGE_CELLS => (cells, MOST_MESSAGE_CELLS, "its messages"),
            _ => return Ok(()),
        };
        let size = match self.width() {
            width @ ..=MOST_MEASURED => {
                format!("{width}, so {holder} would have {cells:.1e} entries, and the limit is {limit:.1e}")
            }
            _ => format!("over {MOST_MEASURED}"),
        };
        Err(Error::refused(format!(
            "the graph is too wide for exact inference: the width of its elimination is {size}. The approximate methods still run"
        )))
    }

    /// The junction tree proper, in which no clique lies within another.
    pub fn merged(mut self) -> Self {
        let mut is_kept = vec![true; self.cliques.len()];
        for index in 0..self.cliques.len() {
            let Clique { nodes, children, .. } = &self.cliques[index];
            let Some(place) = children.iter().position(|&child| self.cliques[child].shared == nodes.len())
            else {
                continue;
            };
            let child = self.cliques[index].children.swap_remove(place);
            let (absorbed, clique) = (std::mem::take(&mut self.cliques[child]), &mut self.cliques[index]);
            clique.nodes.extend(absorbed.eliminated());
            clique.children.extend(absorbed.children);
            clique.factors.extend(absorbed.factors);
            is_kept[child] = false;
        }
        let kept_before = is_kept
            .iter()
            .scan(0, |count, &is_kept| Some(std::mem::replace(count, *count + usize::from(is_kept))));
        let new_indices: Vec<_> = kept_before.collect();
        self.cliques.retain(|clique| !clique.nodes.is_empty());
        for parent in 0..self.cliques.len() {
            let children: Vec<_> =
                self.cliques[parent].children.iter().map(|&child| new_indices[child]).collect();
            children.iter().for_each(|&child| self.cliques[child].parent = Some(parent));
            self.cliques[parent].children = children;
        }
        self
    }

    /// The same tree for a field of the same graph that has more evidence. The known nodes drop out of its cliques.
    pub(crate) fn given(&self, field: &Field) -> Self {
        let mut cliques = self.cliques.clone();
        for clique in &mut cliques {
            clique.shared = clique.separator().iter().filter(|&&node| field.sizes[node] > 1).count();
            clique.nodes.retain(|&node| field.sizes[node] > 1);
        }
        Self { sizes: field.sizes.clone(), scopes: scopes_of(field), cliques }
    }

    /// The cliques, with each before its parent.
    pub fn cliques(&self) -> &[Clique] {
        &self.cliques
    }

    /// One less than the count of nodes in its largest clique.
    pub fn width(&self) -> usize {
        self.cliques.iter().map(|clique| clique.nodes.len() - 1).max().unwrap_or(0)
    }

    /// How many cells the table of a clique has.
    pub fn cells(&self, clique: &Clique) -> f64 {
        cell_count(&clique.nodes, &self.sizes)
    }

    /// How many cells all its cliques have.
    pub fn total_cells(&self) -> f64 {
        self.cliques.iter().map(|clique| self.cells(clique)).sum()
    }

    /// How many cells its messages in one direction have.
    pub fn message_cells(&self) -> f64 {
        self.cliques.iter().map(|clique| cell_count(clique.separator(), &self.sizes)).sum()
    }
}

fn scopes_of(field: &Field) -> Vec<Vec<usize>> {
    field.factors.iter().map(|factor| factor.nodes.clone()).collect()
}
