//! The categories of a column of text.

use crate::table::narrow;

/// The most classes in the target, or categories in a feature. More are likely to be names or measurements.
pub const MOST_CLASSES: usize = 16;
/// A category may be spelt in several ways, as yes, Yes and YES are.
const MOST_SPELLINGS: usize = 4 * MOST_CLASSES;
/// In a text of one or two letters the case may carry the meaning, as in the genotypes Aa and aa. In these it does not.
const SHORT_WORDS: [&str; 11] = ["no", "y", "n", "m", "f", "t", "ja", "si", "ok", "on", "up"];

/// What is left of a text without its spelling: the spaces around it, a full stop, and the case and the width
/// of its letters.
fn key_of(text: &str) -> String {
    let plain: String = text.chars().map(narrow).collect();
    let text = plain
        .trim()
        .strip_suffix('.')
        .filter(|word| word.ends_with(char::is_alphabetic))
        .unwrap_or(plain.trim());
    let lower = text.to_lowercase();
    // Capitals inside a word, as in AaBb, are no matter of spelling either.
    let is_one_case = |word: &str| {
        let mut rest = word.chars().skip(1);
        !rest.clone().any(char::is_uppercase) || !rest.any(char::is_lowercase)
    };
    let is_word = (text.chars().count() > 2 && text.split([' ', '-', '_']).all(is_one_case))
        || SHORT_WORDS.contains(&lower.as_str());
    if is_word { lower } else { text.into() }
}

/// The categories in sorted order. Texts that differ only in spelling are one.
#[derive(Clone, Default)]
pub struct Categories {
    /// The first spelling of each.
    pub names: Vec<String>,
    /// Every spelling in sorted order, with the index of its category.
    spellings: Vec<(String, usize)>,
}

impl Categories {
    /// It is `None` if there are more than [`MOST_CLASSES`].
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut spellings: Vec<&str> = Vec::new();
        for text in texts {
            if !spellings.contains(&text) {
                (spellings.len() < MOST_SPELLINGS).then(|| spellings.push(text))?;
            }
        }
        let is_first =
            |&(at, text): &(usize, &&str)| spellings[..at].iter().all(|other| key_of(other) != key_of(text));
        let mut names: Vec<String> =
            spellings.iter().enumerate().filter(is_first).map(|(_, text)| text.trim().into()).collect();
        // Where spellings are mixed, the one that happens to come first must not decide the order.
        if names.len() < spellings.len() {
            names.sort_by_key(|name| key_of(name))
        } else {
            names.sort()
        }
        let mut categories = Self { names, spellings: Vec::new() };
        spellings.sort_unstable();
        categories.spellings =
            spellings.into_iter().filter_map(|text| Some((text.into(), categories.index(text)?))).collect();
        (categories.names.len() <= MOST_CLASSES).then_some(categories)
    }

    /// The category of a text, in any spelling.
    pub fn index(&self, text: &str) -> Option<usize> {
        match self.spellings.binary_search_by(|(spelling, _)| spelling.as_str().cmp(text)) {
            Ok(place) => Some(self.spellings[place].1),
            Err(_) => self.names.iter().position(|name| key_of(name) == key_of(text)),
        }
    }

    /// The categories that get a feature of their own: all but the first, unless that is the only one.
    pub fn encoded(&self) -> std::ops::Range<usize> {
        usize::from(self.names.len() > 1)..self.names.len()
    }
}
