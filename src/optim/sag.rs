//! The stochastic average gradient (Schmidt, Le Roux and Bach 2013).

use super::vector::add_scaled;
use super::{Answer, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
use ndarray::Array2;

pub const KIND: Kind = Kind {
    key: "sag",
    label: "SAG",
    help: "Remembers each item's last gradient, and steps along their mean.",
    family: Family::Averaged,
    needs: Needs { items: true, ..Needs::GRADIENT },
    new: |size| {
        Box::new(Sag {
            last: Array2::zeros((0, 0)),
            is_seen: vec![false; size.items],
            seen: 0,
            sum: vec![0.0; size.dimension],
        })
    },
};

#[derive(Clone)]
struct Sag {
    /// A row for each item. The items of one batch each keep the batch's mean.
    last: Array2<f64>,
    is_seen: Vec<bool>,
    seen: usize,
    sum: Vec<f64>,
}

impl Rule for Sag {
    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        if self.seen == 0 {
            // The table is made only now, once the race has checked that it fits.
            self.last = Array2::zeros((self.is_seen.len(), x.len()));
        }
        for &item in &answer.items {
            self.seen += usize::from(!std::mem::replace(&mut self.is_seen[item], true));
            for ((last, sum), g) in
                self.last.row_mut(item).iter_mut().zip(&mut self.sum).zip(&answer.gradient)
            {
                *sum += g - *last;
                *last = *g;
            }
        }
        // Dividing by the items seen, not by all, keeps the first pass from crawling.
        add_scaled(x, -turn.step_size / self.seen as f64, &self.sum);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} − {λ} · {s'} / {n'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("s", "sum of each item's last gradient", &self.sum),
            Term::new("n", "items seen", &[self.seen as f64]),
        ]
    }

    fn footprint(&self, size: ProblemSize) -> u64 {
        size.items as u64 * (size.dimension * size_of::<f64>()) as u64
    }
}
