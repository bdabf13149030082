//! Tells the caller how much of the work is done.

use std::ops::Range;

/// A listener, and the part of the whole work that the holder is to do.
pub struct Progress<'a> {
    listener: Option<&'a mut dyn FnMut(f64)>,
    span: Range<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(listener: &'a mut dyn FnMut(f64)) -> Self {
        Self { listener: Some(listener), span: 0.0..1.0 }
    }

    /// For work that is too rare to have a part of its own.
    pub fn silent() -> Self {
        Self { listener: None, span: 0.0..1.0 }
    }

    /// Reports that this share of the holder's work is `done`.
    pub fn report(&mut self, done: f64) {
        let of_whole = self.at(done);
        self.listener.iter_mut().for_each(|listener| listener(of_whole));
    }

    /// For a task that takes the holder's work from one share to another.
    pub fn part(&mut self, shares: Range<f64>) -> Progress<'_> {
        let span = self.at(shares.start)..self.at(shares.end);
        Progress { listener: self.listener.as_mut().map(|listener| &mut **listener as _), span }
    }

    /// This form is exact at both ends, so rounding cannot make the next part start before this one has ended.
    fn at(&self, share: f64) -> f64 {
        (1.0 - share) * self.span.start + share * self.span.end
    }
}
