//! Matches the strongest keypoints by their places alone, for stars, beads and other spots that look alike.

use super::guess::Guess;
use crate::align::prepare::Keypoint;
use crate::geometry::{Point, Pose, distance, polar};
use crate::statistics::best_first;
use std::ops::Range;

/// How many spots of each picture propose motions, and how many vote on them. The work grows with the fourth
/// power of the first.
const PROPOSERS: usize = 12;
const VOTERS: usize = 30;
/// The scales that are tried: from a half to two, with room for the error of the spots' places.
const SCALES: Range<f64> = 0.45..2.2;
/// Each spot in place scores up to 1, and the two that define a motion always do. So this needs two more.
const LEAST_SCORE: f64 = 3.2;

/// Each similarity that lays two spots on two others and finds at least two more in place, with a score.
pub fn guess_by_constellation(fixed: &[&Keypoint], moving: &[&Keypoint], mirrored: bool) -> Vec<Guess> {
    let (fixed, moving) = (strongest(fixed), strongest(moving));
    let moving_lines = lines(&moving);
    let mut guesses = Vec::new();
    // Each line is listed both ways, and one of them is enough.
    for (from, length, degrees) in lines(&fixed).into_iter().filter(|&(_, _, degrees)| degrees >= 0.0) {
        for &(to, moved_length, moved_degrees) in &moving_lines {
            let degrees = moved_degrees - if mirrored { 180.0 - degrees } else { degrees };
            let pose = Pose { from, to, degrees, scale: moved_length / length, mirrored };
            if !SCALES.contains(&pose.scale) {
                continue;
            }
            let matrix = pose.matrix();
            let vote = |spot: &&Keypoint| {
                let place = matrix.apply(spot.at);
                let is_near = |other: &&&Keypoint| (place[0] - other.at[0]).abs() < other.step + 1.0;
                let miss = |other: &&Keypoint| distance(place, other.at) / (other.step + 1.0);
                1.0 - moving.iter().filter(is_near).map(miss).fold(1.0, f64::min).powi(2)
            };
            let score: f64 = fixed.iter().map(vote).sum();
            if score > LEAST_SCORE {
                guesses.push(Guess { score, matrix });
            }
        }
    }
    guesses
}

/// The strongest keypoints, with each spot only at the level where it is strongest.
fn strongest<'a>(keypoints: &[&'a Keypoint]) -> Vec<&'a Keypoint> {
    /// Keypoints within this many pixels of their level are one spot.
    const SAME_SPOT: f64 = 3.0;
    let mut spots: Vec<&Keypoint> = Vec::new();
    for keypoint in best_first(keypoints.iter().map(|&keypoint| (keypoint.strength, keypoint)).collect()) {
        if spots.iter().all(|spot| distance(spot.at, keypoint.at) > SAME_SPOT * spot.step.max(keypoint.step))
        {
            spots.push(keypoint);
        }
        if spots.len() == VOTERS {
            break;
        }
    }
    spots
}

/// The start, length and direction of the line from each proposer to each other one.
fn lines(spots: &[&Keypoint]) -> Vec<(Point, f64, f64)> {
    let spots = &spots[..spots.len().min(PROPOSERS)];
    let line = |a: Point, b: Point| {
        let (length, degrees) = polar(a, b);
        (a, length, degrees)
    };
    spots
        .iter()
        .flat_map(|a| spots.iter().map(move |b| line(a.at, b.at)))
        .filter(|&(_, length, _)| length > 0.0)
        .collect()
}
