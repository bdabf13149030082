//! Resamples the pages of a stack, wherever they come from and go to.

use super::frames::Frames;
use crate::threads::map_in_order;
use crate::{Error, Image, Motion, Result, WarpOptions, warp};
use descent_lab_imaging::Interpolation;

/// Gives `take` each page, aligned, with its index. The pages are resampled on every core, a few at a time.
/// There is no image where the drift in depth has taken a slice out of its volume.
///
/// `read` gives a page, and `motions` has one for each frame. Fails if a page cannot be read or resampled, or if `take` fails.
pub fn warp_pages(
    frames: &Frames,
    read: &mut dyn FnMut(usize) -> Result<Image>,
    motions: &[Motion],
    options: &WarpOptions,
    take: &mut dyn FnMut(usize, Option<Image>) -> Result<()>,
) -> Result<()> {
    if motions.len() != frames.all.len() {
        return Err(Error::invalid("the count of motions", motions.len(), frames.all.len()));
    }
    let interpolations = interpolations(frames, read, &Vec::from_iter(motions), options.interpolation);
    let sources = frames.sources(|frame| motions[frame].slice_shift);
    let pages = frames.frame_of_each_page().into_iter().enumerate().map(|(index, frame)| {
        let page = sources[index].map(&mut *read);
        let bytes = page.iter().flatten().map(|page| page.samples.byte_length()).sum();
        ((index, frame, page), bytes)
    });
    let resample = |(index, frame, page): (usize, usize, Option<Result<Image>>)| {
        let channel = frames.all[frame].pages.iter().position(|&page| page == index).unwrap_or(0);
        let options = WarpOptions { interpolation: interpolations[channel], ..*options };
        (index, page.map(|page| warp(&page?, &motions[frame], &options)).transpose())
    };
    map_in_order(pages, resample, |(index, page)| take(index, page?))
}

/// [`Stack::interpolations`](super::Stack::interpolations), for pages from any source.
pub(super) fn interpolations(
    frames: &Frames,
    read: &mut dyn FnMut(usize) -> Result<Image>,
    motions: &[&Motion],
    chosen: Option<Interpolation>,
) -> Vec<Option<Interpolation>> {
    let count = motions.len().min(frames.all.len());
    let channels = frames.all.iter().map(|frame| frame.pages.len()).max().unwrap_or(0);
    let mut of_channel = |channel: usize| {
        common_interpolation(count, |frame| {
            Some((read(*frames.all[frame].pages.get(channel)?).ok()?, motions[frame].clone()))
        })
    };
    (0..channels).map(|channel| chosen.or_else(|| of_channel(channel))).collect()
}

/// The interpolation that suits at least two of the first, the middle and the last of `count` frames of one channel, so that all
/// can be resampled alike. `read` gives a frame with its motion. Blank frames have no say.
pub fn common_interpolation(
    count: usize,
    read: impl FnMut(usize) -> Option<(Image, Motion)>,
) -> Option<Interpolation> {
    let is_blank =
        |page: &Image| page.samples.ranges(page.layout.channels).iter().all(|[least, most]| least >= most);
    let asked = (count > 1).then(|| [0, count / 2, count - 1])?;
    let mut votes = Vec::new();
    for (page, motion) in asked.into_iter().filter_map(read).filter(|(page, _)| !is_blank(page)) {
        let suited = motion.interpolation_for(&page);
        if votes.contains(&suited) {
            return Some(suited);
        }
        votes.push(suited);
    }
    None
}
