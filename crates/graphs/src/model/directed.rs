//! What makes a graph a Bayesian network.

use super::{Factor, Graph};
use descent_lab_settings::{Error, Result};

/// How far from 1 a row of probabilities may add up, so that 0.33 three times is a row.
const ROW_TOLERANCE: f64 = 0.0101;

impl Graph {
    /// The factors, with each after those of its parents. Fails, with the reason, unless the graph can be directed.
    pub(super) fn ancestral_order(&self) -> Result<Vec<usize>> {
        let own = self.own_factors()?;
        let parents =
            |node: usize| self.factors[own[node]].nodes.split_last().map_or(&[][..], |split| split.1);
        let mut children = vec![Vec::new(); own.len()];
        (0..own.len()).for_each(|node| parents(node).iter().for_each(|&parent| children[parent].push(node)));
        let mut waiting: Vec<_> = (0..own.len()).map(|node| parents(node).len()).collect();
        let mut order: Vec<_> = (0..own.len()).filter(|&node| waiting[node] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &child in &children[node] {
                waiting[child] -= 1;
                order.extend((waiting[child] == 0).then_some(child));
            }
            next += 1;
        }
        // A node that still waits has a parent that does too, so going up from it leads round a cycle.
        let (mut path, mut seen) = (Vec::new(), vec![false; own.len()]);
        let mut upper = waiting.iter().position(|&count| count > 0);
        while let Some(node) = upper {
            path.push(node);
            if std::mem::replace(&mut seen[node], true) {
                let cycle =
                    path.iter().skip_while(|&&other| other != node).map(|&node| &*self.nodes[node].name);
                let mut names: Vec<_> = cycle.collect();
                names.reverse();
                return Err(Error::refused(format!("the arrows form a cycle: {}", names.join(" → "))));
            }
            upper = parents(node).iter().copied().find(|&parent| waiting[parent] > 0);
        }
        self.factors.iter().try_for_each(|factor| self.check_rows(factor))?;
        Ok(order.into_iter().map(|node| own[node]).collect())
    }

    /// For each node, the factor whose last node it is.
    fn own_factors(&self) -> Result<Vec<usize>> {
        let refuse = |node: usize, count: &str| {
            let rule = "In a directed graph, each node is the last of exactly one";
            Error::refused(format!("the node {} is the last of {count}. {rule}", self.names(&[node])))
        };
        let mut own = vec![None; self.nodes.len()];
        for (index, factor) in self.factors.iter().enumerate() {
            let &child = factor
                .nodes
                .last()
                .ok_or_else(|| Error::refused("a table of a directed graph has no node"))?;
            if own[child].replace(index).is_some() {
                return Err(refuse(child, "two tables"));
            }
        }
        own.into_iter()
            .enumerate()
            .map(|(node, factor)| factor.ok_or_else(|| refuse(node, "no table")))
            .collect()
    }

    fn check_rows(&self, Factor { nodes, table }: &Factor) -> Result<()> {
        let Some((&child, parents)) = nodes.split_last() else { return Ok(()) };
        let mut sums = table.chunks(self.sizes[child]).map(|row| row.iter().sum::<f64>()).enumerate();
        let Some((row, sum)) = sums.find(|(_, sum)| (sum - 1.0).abs() > ROW_TOLERANCE) else { return Ok(()) };
        let given = if parents.is_empty() {
            String::new()
        } else {
            format!(", given {},", self.cell_name(parents, row))
        };
        let (child, sum) = (self.names(&[child]), sum as f32);
        Err(Error::refused(format!("the probabilities of {child}{given} add up to {sum}, and not to 1")))
    }
}
