//! Sorting. Each use of the standard library's sort adds kilobytes to the download, so all share this one.

use std::cmp::Ordering;

/// The numbers below `count`, in the order that `compare` gives them.
pub fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b));
    order
}

/// `values` from the least to the greatest.
pub fn sorted(values: &[f64]) -> Vec<f64> {
    order(values.len(), &|a, b| values[a].total_cmp(&values[b])).into_iter().map(|at| values[at]).collect()
}
