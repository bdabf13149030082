//! How the pages of one file, or of many, make frames and series.

use crate::series::{CHANNEL, SLICE, TIME};
use crate::{Axes, Contents, Error, Result, Series};

/// Pages that differ only in their channel, and so move together.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The index of its file.
    pub file: usize,
    /// The index of its series.
    pub series: usize,
    /// The page of each channel, among those of all the files.
    pub pages: Vec<usize>,
}

/// A series of the stack. In a folder it goes on from each file to the same series of the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Sequence {
    /// In the order of `axes`.
    pub pages: Vec<usize>,
    pub axes: Axes,
    /// Whether all its files give their channels the same names.
    pub has_one_naming: bool,
    /// Whether some of its files hold volumes, and all together make no hyperstack.
    pub has_unlike_volumes: bool,
}

/// The frames of a stack.
#[derive(Clone, Debug, Default)]
pub struct Frames {
    /// File by file.
    pub all: Vec<Frame>,
    /// For each page of all the files: its file, and its index in that.
    pub(super) pages: Vec<(usize, usize)>,
    pub(super) series: Vec<Sequence>,
}

impl Frames {
    /// Of files that follow one another in time.
    pub fn of(files: &[Contents]) -> Self {
        let (mut frames, mut parts) = (Self::default(), Vec::<Vec<&Series>>::new());
        for (file, contents) in files.iter().enumerate() {
            let start = frames.pages.len();
            frames.pages.extend((0..contents.page_count()).map(|page| (file, page)));
            parts.resize(parts.len().max(contents.series.len()), Vec::new());
            for (index, series) in contents.series.iter().enumerate() {
                parts[index].push(series);
                let among_all = |pages: Vec<usize>| pages.into_iter().map(|page| start + page).collect();
                frames.all.extend(series.frames().into_iter().map(|pages| Frame {
                    file,
                    series: index,
                    pages: among_all(pages),
                }));
            }
        }
        frames.series =
            parts.iter().enumerate().map(|(index, parts)| frames.sequence(index, parts)).collect();
        frames
    }

    fn sequence(&self, series: usize, parts: &[&Series]) -> Sequence {
        let (first, frames) =
            (parts[0], Vec::from_iter(self.all.iter().filter(|frame| frame.series == series)));
        let mut pages: Vec<usize> = frames.iter().flat_map(|frame| frame.pages.clone()).collect();
        // A long recording is often split into files, of which the last has fewer times.
        let continues = |part: &&Series| {
            let has_time_first = part.axes.0.iter().skip(1).all(|&(axis, _)| axis != TIME);
            has_time_first
                && part.axes.without(TIME) == first.axes.without(TIME)
                && part.axes.page_count() == part.pages.len()
        };
        let is_one_recording = parts.len() == 1 || parts.iter().all(continues);
        let axes = if parts.len() == 1 {
            pages.sort_unstable();
            first.axes.clone()
        } else if is_one_recording {
            pages.sort_unstable();
            let times = parts.iter().map(|part| part.axes.length(TIME)).sum();
            Axes::new([(TIME, times)].into_iter().chain(first.axes.without(TIME).0))
        } else if frames.iter().all(|frame| frame.pages.len() == frames[0].pages.len()) {
            Axes::new([(TIME, frames.len()), (CHANNEL, frames[0].pages.len())])
        } else {
            Axes::default()
        };
        Sequence {
            pages,
            axes,
            has_one_naming: parts.iter().all(|part| part.channel_names == first.channel_names),
            has_unlike_volumes: !is_one_recording && parts.iter().any(|part| part.axes.length(SLICE) > 1),
        }
    }

    /// Fails if the files hold volumes that differ in their slices or channels. Those may be the times of a hyperstack,
    /// or the parts of a movie that were saved as slices, and taking the first for the second would shear them.
    pub(super) fn check_volumes(&self) -> Result<()> {
        match self.series.iter().any(|series| series.has_unlike_volumes) {
            true => Err(Error::refused(
                "the files say that they hold slices, but differ in their counts of slices or channels, so they are not \
                 the times of one volume. If they are the parts of one movie, state the axes, which are the order of \
                 the pages, as \"T\", or as \"T, C=2\" for two channels",
            )),
            false => Ok(()),
        }
    }

    /// The count of pages in all the files.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The order of the pages, if they are one series and that is known.
    pub fn axes(&self) -> Axes {
        if let [only] = &self.series[..] { only.axes.clone() } else { Axes::default() }
    }

    /// The frames that are aligned to one another, which are those of a series. But a series of one frame has nothing
    /// to be aligned to, and some programs save each time as a series. So if all are such, they are taken together.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        if self.all.len() <= self.series.len() {
            return vec![(0..self.all.len()).collect()];
        }
        let mut groups = vec![Vec::new(); self.series.len()];
        self.all.iter().enumerate().for_each(|(index, frame)| groups[frame.series].push(index));
        groups
    }

    /// The same pages, in the order that a user has stated. See [`Axes::stated`]. Fails if there are several series.
    pub fn with_axes(&self, text: &str) -> Result<Self> {
        if self.groups().len() > 1 {
            return Err(Error::refused(
                "the axes cannot be stated, since there are several series that have their own",
            ));
        }
        let series = Series {
            pages: 0..self.page_count(),
            axes: Axes::stated(text, self.page_count())?,
            ..Series::default()
        };
        let mut frames = Self {
            pages: self.pages.clone(),
            ..Self::of(&[Contents { series: vec![series], missing_pages: 0 }])
        };
        frames.all.iter_mut().for_each(|frame| frame.file = self.pages[frame.pages[0]].0);
        frames.series[0].has_one_naming = false;
        Ok(frames)
    }

    /// The frames of one of the [`Self::groups`], as volumes with their slices in order. With no axis of depth, each
    /// frame is a volume by itself.
    pub fn volumes(&self, group: &[usize]) -> Vec<Vec<usize>> {
        let axes = group.first().map(|&frame| self.series[self.all[frame].series].axes.without(CHANNEL));
        let axes = axes.filter(|axes| axes.page_count() == group.len()).unwrap_or_default();
        let (slices, stride) = (axes.length(SLICE), axes.stride(SLICE));
        let firsts = (0..group.len()).filter(|&index| axes.place(index, SLICE) == 0);
        firsts.map(|first| (0..slices).map(|slice| group[first + slice * stride]).collect()).collect()
    }

    /// The frames of a group that get one motion: the slices of each time or, if there is only one time, each frame.
    pub fn times(&self, group: &[usize]) -> Vec<Vec<usize>> {
        let volumes = self.volumes(group);
        if volumes.len() > 1 { volumes } else { group.iter().map(|&frame| vec![frame]).collect() }
    }

    /// For each page of the aligned stack, the page that it is made from, given each frame's drift in slices.
    /// There is none where the drift has taken the slice out of the volume.
    pub fn sources(&self, slice_shift: impl Fn(usize) -> isize) -> Vec<Option<usize>> {
        let mut sources = vec![None; self.pages.len()];
        for volume in self.groups().iter().flat_map(|group| self.volumes(group)) {
            for (slice, &frame) in volume.iter().enumerate() {
                let Some(&source) = volume.get(slice.wrapping_add_signed(slice_shift(frame))) else {
                    continue;
                };
                for (&page, &source) in self.all[frame].pages.iter().zip(&self.all[source].pages) {
                    sources[page] = Some(source);
                }
            }
        }
        sources
    }

    /// The frame that each page is in.
    pub fn frame_of_each_page(&self) -> Vec<usize> {
        let mut frames = vec![0; self.pages.len()];
        for (index, frame) in self.all.iter().enumerate() {
            frame.pages.iter().for_each(|&page| frames[page] = index);
        }
        frames
    }
}
