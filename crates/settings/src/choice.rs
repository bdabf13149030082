//! Settings that take one of a few named values.

use super::Value;

/// An enum whose variants a config names by key.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every variant, with its key and its words on the page.
    const ALL: &'static [(Self, &'static str, &'static str)];

    /// The key of this variant.
    fn key(self) -> &'static str {
        Self::ALL.iter().find(|option| option.0 == self).map_or("", |option| option.1)
    }

    /// The words of this variant on the page.
    fn label(self) -> &'static str {
        Self::ALL.iter().find(|option| option.0 == self).map_or("", |option| option.2)
    }

    /// The variant with this key.
    fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().find(|option| option.1 == key).map(|option| option.0)
    }
}

/// A [`Choice`] that may be left to the program. `Option<Self>` is then the choice, and `None` one of its values.
pub trait OptionalChoice: Copy + PartialEq + 'static {
    /// Each value, with its key and its label.
    const ALL: &[(Option<Self>, &str, &str)];
}

impl<C: OptionalChoice> Choice for Option<C> {
    const ALL: &[(Self, &str, &str)] = C::ALL;
}

impl<C: Choice> From<C> for Value {
    fn from(choice: C) -> Self {
        choice.key().into()
    }
}
