//! The names of files.

use crate::Input;
use std::cmp::Ordering;

/// A file with such a name is meant as an image, so it is reported if it cannot be read.
const IMAGE_ENDINGS: [&str; 14] =
    ["png", "tif", "tiff", "btf", "tf8", "jpg", "jpeg", "jfif", "webp", "gif", "bmp", "avif", "heic", "dng"];
/// Overviews, masks, thumbnails and spare copies that programs leave beside an image, in an image's format.
const COMPANION_ENDINGS: [&str; 7] = ["ovr", "msk", "thm", "bak", "orig", "tmp", "part"];
/// The order of punctuation in Unicode's collation, which file managers follow.
const PUNCTUATION: &str = " _-,;:!?.";

/// Whether a file in a folder is one of its images, by its name or else by its content. Notes and hidden files are not.
pub fn is_frame(file: &Input) -> bool {
    let ending = file.name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase());
    let has_content =
        || !COMPANION_ENDINGS.contains(&&*ending) && !ending.ends_with('~') && file.format().is_some();
    !file.name.starts_with('.') && (IMAGE_ENDINGS.contains(&&*ending) || has_content())
}

/// A file's name without its ending, which may be ".ome.tif".
pub fn stem_of(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.rsplit_once('.')
        .filter(|(_, ending)| ending.eq_ignore_ascii_case("ome"))
        .map_or(stem, |(stem, _)| stem)
}

/// Puts frame2 before frame10, whatever the case of the letters.
pub fn natural_order(one: &str, other: &str) -> Ordering {
    let parts = |name: &str| {
        let letters: Vec<char> = name.to_lowercase().chars().collect();
        let part = |run: &[char]| match run[0] {
            '0'..='9' => {
                let digits: Vec<char> = run.iter().copied().skip_while(|&digit| digit == '0').collect();
                (1, digits.len(), digits)
            }
            letter if letter.is_alphabetic() => (2, 0, run.to_vec()),
            mark => (0, PUNCTUATION.find(mark).unwrap_or(PUNCTUATION.len()), run.to_vec()),
        };
        letters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(part).collect::<Vec<_>>()
    };
    parts(one).cmp(&parts(other)).then_with(|| other.cmp(one))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The order is that of JavaScript's `localeCompare` in English, with `numeric`.
    #[test]
    fn names_are_in_the_order_of_their_numbers() {
        let sorted = ["a_1.tif", "a-1.tif", "a.tif", "a2.tif", "A003.tif", "a10.tif", "ab.tif", "B1.tif"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|one, other| natural_order(one, other));
        assert_eq!(names, sorted);
    }

    #[test]
    fn notes_are_not_frames_and_a_broken_image_is_one() {
        let is = |name, content: &[u8]| is_frame(&Input::bytes(name, content));
        assert!(is("line\nbreak.PNG", b"") && is("scan.lsm", b"II*\0") && is("frame", b"\x89PNG"));
        assert!(!is("README", b"Notes") && !is("._a.tif", b"") && !is("a.tif.ovr", b"II*\0"));
    }
}
