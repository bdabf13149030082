//! Edits the text of XML, so that all that is not understood here stays as it was.

use roxmltree::Node;
use std::ops::Range;

/// Replacements of parts of a text.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.0.push((range, text));
    }

    pub fn remove(&mut self, node: Node) {
        self.0.push((node.range(), String::new()));
    }

    /// Gives an attribute to an element that has some.
    pub fn set(&mut self, node: Node, name: &str, value: impl std::fmt::Display) {
        match (node.attribute_node(name), node.attributes().next_back()) {
            (Some(old), _) => self.0.push((old.range(), format!("{name}=\"{value}\""))),
            (None, Some(last)) => {
                self.0.push((last.range().end..last.range().end, format!(" {name}=\"{value}\"")))
            }
            (None, None) => {}
        }
    }

    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut from) = (String::new(), 0);
        for (range, new) in &self.0 {
            if let Some(kept) = text.get(from..range.start) {
                edited.extend([kept, new]);
                from = range.end;
            }
        }
        edited + &text[from..]
    }
}
