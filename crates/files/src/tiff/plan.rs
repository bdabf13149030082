//! What must be known of a TIFF before its first page is written.

use crate::series::TIME;
use crate::{Axes, Metadata, Shape};

/// A series that is to be written.
pub struct SeriesPlan {
    pub page_count: usize,
    /// That of every page.
    pub shape: Shape,
    pub metadata: Metadata,
}

impl SeriesPlan {
    /// Pages in no known order are a movie.
    pub fn axes(&self) -> Axes {
        let stated = self.metadata.axes.as_ref().and_then(|axes| axes.of_pages(self.page_count));
        Axes::new(stated.map_or(vec![(TIME, self.page_count)], |axes| axes.0.clone()))
    }
}
