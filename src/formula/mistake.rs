//! What is wrong with a formula, and where.

/// Why some text is not a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// How many characters come before it.
    pub place: usize,
    /// What is wrong there.
    pub reason: String,
}

impl Mistake {
    pub(super) fn new(place: usize, reason: impl Into<String>) -> Self {
        Self { place, reason: reason.into() }
    }

    /// The mistake in words, with the text around it.
    pub fn describe(&self, text: &str) -> String {
        const CONTEXT: usize = 20;
        let from = self.place.saturating_sub(CONTEXT);
        let before: String = text.chars().take(self.place).skip(from).collect();
        let after: String = text.chars().skip(self.place).take(CONTEXT).collect();
        format!(
            "has a mistake at character {}, marked in “{before}▸{after}”: {}",
            self.place + 1,
            self.reason
        )
    }
}
