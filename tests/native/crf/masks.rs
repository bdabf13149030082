//! Masks as people save them. Each is one row of colours, whose right labels are plain to see.

use descent_lab::crf::Masks;
use descent_lab::imaging::{Layout, Raster};

struct Row(Vec<f32>);

impl Raster for Row {
    fn layout(&self) -> Layout {
        Layout { width: self.0.len() / 3, height: 1, channels: 3 }
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        samples.copy_from_slice(&self.0[start..][..samples.len()]);
    }
}

fn greys(values: &[u8]) -> Row {
    Row(values.iter().flat_map(|&value| [f32::from(value); 3]).collect())
}

fn colours(values: &[[u8; 3]]) -> Row {
    Row(values.as_flattened().iter().map(|&value| f32::from(value)).collect())
}

fn labels(masks: &[Row]) -> Vec<Vec<u8>> {
    let named: Vec<_> = masks.iter().map(|mask| ("mask".to_owned(), mask as &dyn Raster)).collect();
    Masks::read(&named).unwrap().labels
}

const BLACK: [u8; 3] = [0, 0, 0];
const DARK_RED: [u8; 3] = [128, 0, 0];
const GREEN: [u8; 3] = [0, 128, 0];

#[test]
fn masks_that_are_each_two_valued_give_two_labels() {
    let masks = [greys(&[0, 255]), greys(&[1, 0]), colours(&[BLACK, DARK_RED]), greys(&[0, 0])];
    assert_eq!(labels(&masks), [[0, 1], [1, 0], [0, 1], [0, 0]]);
}

#[test]
fn masks_that_each_show_another_class_keep_them_apart() {
    assert_eq!(labels(&[greys(&[0, 1]), greys(&[0, 2])]), [[0, 1], [0, 2]]);
    assert_eq!(labels(&[colours(&[BLACK, GREEN]), colours(&[BLACK, DARK_RED])]), [[0, 1], [0, 2]]);
}

#[test]
fn beside_the_numbers_of_labels_255_means_not_labelled() {
    assert_eq!(labels(&[greys(&[0, 255, 1]), greys(&[0, 255, 0])]), [[0, 255, 1], [0, 255, 0]]);
    assert_eq!(labels(&[greys(&[0, 1, 2, 3, 4, 5, 6, 7, 255])]), [[0, 1, 2, 3, 4, 5, 6, 7, 255]]);
    assert_eq!(labels(&[colours(&[BLACK, [224, 224, 192], DARK_RED])]), [[0, 255, 1]]);
    assert_eq!(labels(&[greys(&[0, 255, 128])]), [[0, 2, 1]], "beside shades, white is a label");
}
