//! The stochastic variance-reduced gradient (Johnson and Zhang 2013).

use super::{Answer, Batch, Evaluator, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "svrg",
    label: "SVRG",
    help: "Cancels the noise of each batch with the same batch at a stored point, whose full gradient it knows.",
    family: Family::Plain,
    needs: Needs { items: true, smooth: true, ..Needs::GRADIENT },
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Svrg {
            items: size.items,
            passes: 0.0,
            drawn: None,
            anchor: zeros.clone(),
            full: zeros.clone(),
            at_anchor: zeros,
        })
    },
};

#[derive(Clone)]
struct Svrg {
    items: usize,
    passes: f64,
    /// How many items were drawn since the anchor was set; `None` before it first is.
    drawn: Option<usize>,
    /// The stored point, its full gradient, and its gradient on the last batch.
    anchor: Vec<f64>,
    full: Vec<f64>,
    at_anchor: Vec<f64>,
}

impl Rule for Svrg {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.passes = form
            .field(
                "refreshEvery",
                "Refresh every",
                "After this many passes, it stores its point and takes the full gradient there.",
            )
            .log_slider(0.1, 10.0)
            .number(1e-6..=1e6, 2.0)?;
        Ok(())
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let mut drawn = self.drawn.unwrap_or(usize::MAX);
        if drawn as f64 >= self.passes * self.items as f64 {
            let Some(full) = evaluator.evaluate(x, Batch::All) else { return Status::Diverged };
            (self.anchor, self.full, self.at_anchor) =
                (x.to_vec(), full.gradient.clone(), answer.gradient.clone());
            drawn = 0;
        } else {
            let Some(old) = evaluator.evaluate(&self.anchor, evaluator.batch()) else {
                return Status::Diverged;
            };
            self.at_anchor.copy_from_slice(&old.gradient);
        }
        self.drawn = Some(drawn + answer.items.len());
        for (i, g) in answer.gradient.iter().enumerate() {
            x[i] -= turn.step_size * (g - self.at_anchor[i] + self.full[i]);
        }
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} − {λ} · ({g} − {g₀'} + {G'})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("g₀", "gradient of this batch at the stored point", &self.at_anchor),
            Term::new("G", "full gradient at the stored point", &self.full),
        ]
    }
}
