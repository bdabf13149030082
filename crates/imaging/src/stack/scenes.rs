//! Tells apart the scenes among frames that are too noisy to be judged in pairs, such as two channels in turn.

use super::cross_correlation::BACKGROUND;
use crate::filters::high_pass;
use crate::raster::{Image, sum_of_products};

/// Two groups show different scenes if the likeness between them is under this share of that within them. It is the
/// correlation that their scenes would have with no noise.
const DIFFERENT: f32 = 0.4;

/// Whether each of some aligned frames shows the scene of the first. A frame that is missing is not ruled out.
///
/// A group grows from the first frame, by the frame that is most like it, and is cut off where the rest are least like it.
pub fn first_scene(frames: &[Option<&Image>]) -> Vec<bool> {
    let details: Vec<Option<Image>> =
        frames.iter().map(|frame| frame.map(|frame| high_pass(frame, BACKGROUND))).collect();
    let products = |a: &Option<Image>| -> Vec<f32> {
        let with =
            |b: &Option<Image>| a.iter().zip(b).map(|(a, b)| sum_of_products(a.data(), b.data())).sum();
        details.iter().map(with).collect()
    };
    let table: Vec<Vec<f32>> = details.iter().map(products).collect();
    // A frame's product with itself holds its noise, and so is left out.
    let likeness = |some: &[usize], others: &[usize]| {
        let pairs = some.iter().flat_map(|&a| others.iter().map(move |&b| (a, b))).filter(|(a, b)| a != b);
        let (count, sum) = pairs.fold((0.0, 0.0), |(count, sum), (a, b)| (count + 1.0, sum + table[a][b]));
        sum / count
    };
    let mut rest: Vec<usize> = (0..frames.len()).filter(|&index| frames[index].is_some()).collect();
    let mut group = Vec::from_iter(rest.drain(..rest.len().min(1)));
    let (mut least, mut others) = (DIFFERENT, Vec::new());
    while rest.len() > 2 {
        rest.sort_by(|&a, &b| likeness(&group, &[a]).total_cmp(&likeness(&group, &[b])));
        group.extend(rest.pop());
        let between = likeness(&group, &rest) / (likeness(&group, &group) * likeness(&rest, &rest)).sqrt();
        if between < least {
            (least, others) = (between, rest.clone());
        }
    }
    // Of three scenes or more, the cut may leave two together.
    let left =
        Vec::from_iter((0..frames.len()).map(|index| frames[index].filter(|_| !others.contains(&index))));
    let members = if others.is_empty() { vec![true; frames.len()] } else { first_scene(&left) };
    (0..frames.len()).map(|index| members[index] && !others.contains(&index)).collect()
}
