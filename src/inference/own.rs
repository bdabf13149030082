//! A sampler or a decoder that the user writes.

use crate::graphs::{Decoder, Field, Sampler};
use crate::race::{OwnCode, ReadOwnCode};
use crate::random::{Purpose, generator};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

const FIRST_SAMPLER: &str = "\
// Return the next joint state. Node i has the states 0 to sizes[i] - 1.
// scoresOf(i, states) gives the log score of each, given the other nodes.
function step({ states, sizes, scoresOf, random }) {
  const i = Math.floor(random() * sizes.length);
  const proposed = Math.floor(random() * sizes[i]);
  const scores = scoresOf(i, states);
  if (random() < Math.exp(scores[proposed] - scores[states[i]])) states[i] = proposed;
  return { states };
}
";
const FIRST_DECODER: &str = "\
// Return the next joint state. Node i has the states 0 to sizes[i] - 1.
// scoresOf(i, states) gives the log score of each, given the other nodes.
function step({ states, sizes, scoresOf }) {
  for (let i = 0; i < sizes.length; i++) {
    const scores = scoresOf(i, states);
    states[i] = scores.indexOf(Math.max(...scores));
  }
  return { states };
}
";

/// The user's code, and the joint state that it last gave.
#[derive(Clone)]
pub struct Own {
    code: Box<dyn OwnCode>,
    field: Arc<Field>,
    states: Vec<usize>,
    seed: u64,
    t: u64,
}

impl Own {
    fn new(code: Box<dyn OwnCode>, field: &Arc<Field>, start: Vec<usize>, seed: u64) -> Self {
        Self { code, field: field.clone(), states: start, seed, t: 0 }
    }

    pub fn sampler(
        read: Option<ReadOwnCode>,
        racer: &mut Form,
        field: &Arc<Field>,
        start: Vec<usize>,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self::new(code_in(read, racer, FIRST_SAMPLER)?, field, start, seed))
    }

    pub fn decoder(
        read: Option<ReadOwnCode>,
        racer: &mut Form,
        field: &Arc<Field>,
        start: Vec<usize>,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self::new(code_in(read, racer, FIRST_DECODER)?, field, start, seed))
    }

    fn step(&mut self) -> Result<()> {
        self.t += 1;
        let next =
            self.code.step(&self.field, &self.states, self.t, generator(self.seed, Purpose::Rule, self.t))?;
        if next.len() != self.states.len() {
            return Err(Error::refused(format!(
                "step returned {} states, but there are {} nodes",
                next.len(),
                self.states.len()
            )));
        }
        let check = |(node, state): (usize, f64)| self.field.check_state(node, &Value::from(state));
        self.states = next.into_iter().enumerate().map(check).collect::<Result<_>>()?;
        Ok(())
    }
}

fn code_in(read: Option<ReadOwnCode>, racer: &mut Form, first: &'static str) -> Result<Box<dyn OwnCode>> {
    read.ok_or_else(|| Error::refused("a method of your own runs only from JavaScript or Python"))?(
        racer, first,
    )
}

impl Sampler for Own {
    fn draw(&mut self) -> Result<Option<f64>> {
        self.step().map(|()| None)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}

impl Decoder for Own {
    fn sweep(&mut self) -> Result<bool> {
        self.step().map(|()| false)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
