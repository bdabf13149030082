//! The features of a pixel: how near it is to each of the photograph's typical colours and textures.

use super::photo::{Photo, squared_distance};
use crate::imaging::{Image, blur};
use crate::random::{Purpose, generator};
use rand::RngExt;

/// How many clusters there are. From 24 to 128, the results are much the same.
pub const CLUSTERS: usize = 48;
/// A pixel belongs in part to each of this many nearest clusters.
const NEAREST: usize = 4;
/// k-means looks at about this many pixels, for this many rounds.
const SAMPLE_SIZE: usize = 3000;
const ROUNDS: usize = 6;
/// The standard deviation, in pixels, of the window over which texture is measured.
const TEXTURE_SCALE: f64 = 1.5;

/// A colour, and how much the lightness varies around it.
type Descriptor = [f32; 4];
/// The clusters that a pixel belongs to, each with its share.
pub type Shares = [(u8, f32); NEAREST];

/// Each pixel's shares. The `painted` pixels are all clustered, so that a small object is not missed.
pub fn shares(photo: &Photo, painted: impl Iterator<Item = usize>) -> Vec<Shares> {
    let descriptors = descriptors(photo);
    // An odd stride does not fall into step with the rows of most images.
    let spread = (0..descriptors.len()).step_by((descriptors.len() / SAMPLE_SIZE) | 1);
    let centres = k_means(&spread.chain(painted).map(|pixel| descriptors[pixel]).collect::<Vec<_>>());
    let mut all: Vec<Shares> = descriptors.iter().map(|&descriptor| nearest(&centres, descriptor)).collect();
    let softness = (all.iter().map(|near| near[0].1).sum::<f32>() / all.len() as f32).max(1e-6);
    for near in &mut all {
        let weights = near.map(|(_, square)| ((near[0].1 - square) / softness).exp());
        let total: f32 = weights.iter().sum();
        near.iter_mut().zip(weights).for_each(|((_, share), weight)| *share = weight / total);
    }
    all
}

fn descriptors(photo: &Photo) -> Vec<Descriptor> {
    let mean = |power: i32| {
        let plane = Image::from_fn(photo.width, photo.height, |x, y| {
            photo.colours[y * photo.width + x][0].powi(power)
        });
        blur(&plane, TEXTURE_SCALE)
    };
    let (means, squares) = (mean(1), mean(2));
    let deviations =
        means.data().iter().zip(squares.data()).map(|(mean, square)| (square - mean * mean).max(0.0).sqrt());
    photo.colours.iter().zip(deviations).map(|(&[l, a, b], deviation)| [l, a, b, deviation]).collect()
}

/// The nearest centres in order, each with its squared distance.
fn nearest<const N: usize>(centres: &[Descriptor], descriptor: Descriptor) -> [(u8, f32); N] {
    let mut near = [(0, f32::MAX); N];
    for (index, &centre) in (0..).zip(centres) {
        let mut entry = (index, squared_distance(centre, descriptor));
        if entry.1 < near[N - 1].1 {
            near.iter_mut().for_each(|held| {
                (entry, *held) = if entry.1 < held.1 { (*held, entry) } else { (entry, *held) }
            });
        }
    }
    near
}

/// Lloyd's algorithm, started by k-means++ (Arthur and Vassilvitskii 2007). Its seed is fixed.
fn k_means(descriptors: &[Descriptor]) -> Vec<Descriptor> {
    let (mut random, mut centres) = (generator(0, Purpose::Shuffle, 0), vec![descriptors[0]]);
    let mut squares = vec![f32::MAX; descriptors.len()];
    while centres.len() < CLUSTERS {
        let latest = centres[centres.len() - 1];
        squares
            .iter_mut()
            .zip(descriptors)
            .for_each(|(square, &descriptor)| *square = square.min(squared_distance(latest, descriptor)));
        let mut left = random.random::<f32>() * squares.iter().sum::<f32>();
        let chosen = squares.iter().position(|square| {
            left -= square;
            left < 0.0
        });
        centres.push(descriptors[chosen.unwrap_or(0)]);
    }
    for _ in 0..ROUNDS {
        let mut sums = [([0.0; 4], 0.0); CLUSTERS];
        for &descriptor in descriptors {
            let [(cluster, _)] = nearest(&centres, descriptor);
            let (sum, count) = &mut sums[usize::from(cluster)];
            sum.iter_mut().zip(descriptor).for_each(|(sum, value)| *sum += value);
            *count += 1.0;
        }
        for (centre, (sum, count)) in centres.iter_mut().zip(sums).filter(|(_, (_, count))| *count > 0.0) {
            *centre = sum.map(|sum: f32| sum / count);
        }
    }
    centres
}
