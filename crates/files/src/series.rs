//! How a file's pages are arranged. ImageJ's, OME's and tifffile's descriptions are all read into these types.

use crate::{Calibration, Error, Result};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The letter of the axis of time.
pub const TIME: char = 'T';
/// The letter of the axis of depth.
pub const SLICE: char = 'Z';
/// The letter of the axis of channels.
pub const CHANNEL: char = 'C';

/// The order of some pages: each axis's letter and length, slowest first. Letters are tifffile's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axes(pub Vec<(char, usize)>);

impl Axes {
    /// Those of `axes` whose length is not 1.
    pub fn new(axes: impl IntoIterator<Item = (char, usize)>) -> Self {
        Self(axes.into_iter().filter(|&(_, length)| length != 1).collect())
    }

    /// The axes that a user has stated for `count` pages, slowest first, such as "T, Z=12, C=2". One length may be
    /// left out. Fails if the text is no such list, or if the lengths do not suit the count.
    pub fn stated(text: &str, count: usize) -> Result<Self> {
        let refusal = |allowed: &str| Error::invalid("options.axes", format!("\"{text}\""), allowed);
        let malformed = || {
            refusal(
                "T, Z and C, each at most once and slowest first, with all lengths but one, as in \"T, Z=12, C=2\"",
            )
        };
        let (upper, mut axes) = (text.to_uppercase(), Vec::<(char, Option<usize>)>::new());
        let mut rest = upper.trim().trim_end_matches("YX");
        while let Some(letter) = rest.chars().next() {
            if ![TIME, SLICE, CHANNEL].contains(&letter) || axes.iter().any(|axis| axis.0 == letter) {
                return Err(malformed());
            }
            rest = rest[1..].trim_start_matches([' ', '=']);
            let after = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
            axes.push((letter, rest[..rest.len() - after.len()].parse().ok()));
            rest = after.trim_start_matches([' ', ',']);
        }
        if axes.is_empty() || axes.iter().filter(|axis| axis.1.is_none()).count() > 1 {
            return Err(malformed());
        }
        let given = axes.iter().filter_map(|axis| axis.1).fold(1, usize::saturating_mul);
        let axes =
            Self::new(axes.iter().map(|&(letter, length)| (letter, length.unwrap_or(count / given.max(1)))));
        axes.of_pages(count)
            .cloned()
            .ok_or_else(|| refusal(&format!("lengths whose product is the {count} pages")))
    }

    /// The count of pages that they order.
    pub fn page_count(&self) -> usize {
        self.0.iter().fold(1, |count, &(_, length)| count.saturating_mul(length))
    }

    /// These axes, if they account for exactly `count` pages. Some of a file's pages are in no known order.
    pub fn of_pages(&self, count: usize) -> Option<&Self> {
        (self.page_count() == count).then_some(self)
    }

    /// The letters, such as "TZC".
    pub fn letters(&self) -> String {
        self.0.iter().map(|&(axis, _)| axis).collect()
    }

    /// The length of an axis, which is 1 if there is no such axis.
    pub fn length(&self, axis: char) -> usize {
        self.0.iter().find(|own| own.0 == axis).map_or(1, |&(_, length)| length)
    }

    /// How many pages one step along an axis passes.
    pub fn stride(&self, axis: char) -> usize {
        self.0.iter().rev().take_while(|own| own.0 != axis).map(|&(_, length)| length).product()
    }

    /// The place of a page along an axis.
    pub fn place(&self, page: usize, axis: char) -> usize {
        page / self.stride(axis) % self.length(axis)
    }

    /// The other axes.
    pub fn without(&self, axis: char) -> Self {
        Self(self.0.iter().copied().filter(|own| own.0 != axis).collect())
    }

    /// The axes of as many whole steps of the slowest axis as the first `count` pages hold.
    pub(crate) fn cut_to(&self, count: usize) -> Self {
        let Some((&(axis, length), rest)) = self.0.split_first() else { return Self::default() };
        match count / Self(rest.to_vec()).page_count().max(1) {
            0 => Self(rest.to_vec()).cut_to(count),
            steps => Self::new([(axis, steps.min(length))].into_iter().chain(rest.iter().copied())),
        }
    }
}

/// Pages of one scene. A microscope that visits several places saves a series for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its pages among those of the file.
    pub pages: Range<usize>,
    /// Their order. There are no axes if there is one page, or if the file does not say.
    pub axes: Axes,
    /// Where the pixels lie in the world.
    pub calibration: Option<Calibration>,
    /// The distance between slices, in the calibration's unit.
    pub slice_spacing: Option<f64>,
    /// The time between frames.
    pub frame_interval: Option<f64>,
    /// The name of each channel, if the file gives any.
    pub channel_names: Vec<String>,
}

impl Series {
    /// The pages of each frame: those that differ only in their channel.
    pub fn frames(&self) -> Vec<Vec<usize>> {
        let unknown = Axes::default();
        let axes = self.axes.of_pages(self.pages.len()).unwrap_or(&unknown);
        let (channels, stride) = (axes.length(CHANNEL), axes.stride(CHANNEL));
        let firsts = self.pages.clone().filter(|page| axes.place(page - self.pages.start, CHANNEL) == 0);
        firsts.map(|first| (0..channels).map(|channel| first + channel * stride).collect()).collect()
    }
}

/// What a file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// Its series, whose pages follow one another.
    pub series: Vec<Series>,
    /// How many pages are lost because the file is cut short. It is 1 if the file does not say how many it had.
    pub missing_pages: usize,
}

impl Contents {
    /// One series, of which nothing more is known.
    pub(crate) fn plain(page_count: usize) -> Self {
        Self { series: vec![Series { pages: 0..page_count, ..Series::default() }], missing_pages: 0 }
    }

    /// The count of pages that can be read.
    pub fn page_count(&self) -> usize {
        self.series.last().map_or(0, |series| series.pages.end)
    }

    /// The index of the series that a page is in.
    pub fn series_of(&self, page: usize) -> usize {
        self.series.partition_point(|series| series.pages.end <= page)
    }

    /// The series of a list of pages, from the `series` and the `axes` in the metadata of each.
    pub fn of_pages<'a>(pages: impl IntoIterator<Item = (Option<usize>, Option<&'a Axes>)>) -> Self {
        let (mut series, mut last) = (Vec::<Series>::new(), None);
        for (page, (index, axes)) in pages.into_iter().enumerate() {
            match series.last_mut().filter(|_| index.is_none() || index == last) {
                Some(open) => open.pages.end += 1,
                None => {
                    let axes = axes.cloned().unwrap_or_default();
                    series.push(Series { pages: page..page + 1, axes, ..Series::default() });
                    last = index;
                }
            }
        }
        for one in series.iter_mut().filter(|one| one.axes.page_count() != one.pages.len()) {
            one.axes = Axes::default();
        }
        Self { series, missing_pages: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_the_pages_that_differ_only_in_their_channel() {
        let frames = |axes| Series { pages: 10..16, axes: Axes::new(axes), ..Series::default() }.frames();
        assert_eq!(frames([(TIME, 3), (CHANNEL, 2)]), [[10, 11], [12, 13], [14, 15]]);
        assert_eq!(frames([(CHANNEL, 2), (TIME, 3)]), [[10, 13], [11, 14], [12, 15]]);
        assert_eq!(frames([(CHANNEL, 2), (TIME, 9)]).len(), 6);
    }

    #[test]
    fn stated_axes_fill_in_one_length() {
        assert_eq!(Axes::stated("t, z=4,C2", 24).unwrap().0, [(TIME, 3), (SLICE, 4), (CHANNEL, 2)]);
        assert_eq!(Axes::stated("ZYX", 24).unwrap().0, [(SLICE, 24)]);
        for wrong in ["", "TZ", "T,Z=5", "T,T=2", "T,Z=0", "é", "T=2,Z=2", "T,Z=99999999999999999999999"] {
            assert!(Axes::stated(wrong, 24).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_cut_keeps_whole_steps() {
        let axes = Axes::new([(TIME, 5), (SLICE, 3), (CHANNEL, 2)]);
        assert_eq!(axes.cut_to(17).0, [(TIME, 2), (SLICE, 3), (CHANNEL, 2)]);
        assert_eq!(axes.cut_to(5).0, [(SLICE, 2), (CHANNEL, 2)]);
        assert_eq!(axes.cut_to(1).0, []);
    }
}
