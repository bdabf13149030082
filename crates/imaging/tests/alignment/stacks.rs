//! `StackAligner`.

use crate::scenes::{draw, error_of, hills, motion, moved, noisy, uniform};
use descent_lab_imaging::align::{Alignment, Reason};
use descent_lab_imaging::geometry::{Matrix, Model};
use descent_lab_imaging::stack::{MOST_FRAMES, Motions, StackAligner};
use descent_lab_imaging::{Image, Raster};

/// Pushes each frame when it is wanted, and checks that each has exactly one outcome.
pub fn align_with(frames: &[Image], reference: usize, motions: Motions) -> Vec<Alignment> {
    let mut aligner = StackAligner::with_motions(frames.len(), reference, motions).unwrap();
    let mut outcomes = Vec::new();
    while let Some(index) = aligner.wanted() {
        outcomes.extend(aligner.push(Some(&frames[index] as &dyn Raster)));
    }
    outcomes.sort_by_key(|(index, _)| *index);
    assert!(outcomes.iter().map(|(index, _)| *index).eq(0..frames.len()));
    outcomes.into_iter().map(|(_, alignment)| alignment).collect()
}

fn align_stack(frames: &[Image], reference: usize, model: Option<Model>) -> Vec<Alignment> {
    align_with(frames, reference, Motions { model, ..Motions::default() })
}

/// The frames of one scene under these motions, each with its own noise.
fn film(truths: &[Matrix], noise: f64) -> Vec<Image> {
    (0..).zip(truths).map(|(seed, truth)| noisy(&moved(hills(1), truth), noise, seed)).collect()
}

/// Shifts of up to `reach` pixels. The first is none.
fn jitter(count: i64, reach: f64) -> Vec<Matrix> {
    let shift =
        |frame: i64| [0, 1].map(|axis| if frame == 0 { 0.0 } else { reach * uniform(2, [frame, axis]) });
    (0..count).map(|frame| Matrix::translation(shift(frame))).collect()
}

fn largest_error(found: &[Alignment], truths: &[Matrix]) -> f64 {
    found.iter().zip(truths).map(|(found, truth)| error_of(found, truth)).fold(0.0, f64::max)
}

#[test]
fn a_shaking_movie_gets_shifts_and_bad_frames_spoil_no_other() {
    let truths = jitter(40, 5.0);
    let mut frames = film(&truths, 0.5);
    (frames[5], frames[9], frames[30]) = (draw(|_| 3.0), draw(hills(2)), draw(hills(3)));
    for (index, (found, truth)) in align_stack(&frames, 0, None).iter().zip(&truths).enumerate() {
        match index {
            0 => assert_eq!(found.transform().unwrap().matrix, Matrix::IDENTITY),
            5 => assert_eq!(found.reason, Some(Reason::Blank)),
            9 | 30 => assert_eq!(found.reason, Some(Reason::Unrelated)),
            _ => assert!(error_of(found, truth) < 0.15 && found.model == Some(Model::Translation)),
        }
    }
}

#[test]
fn frames_that_are_too_noisy_to_match_one_another_match_their_mean() {
    let truths = jitter(24, 1.5);
    assert!(largest_error(&align_stack(&film(&truths, 3.0), 0, None), &truths) < 1.0);
}

#[test]
fn a_turning_movie_is_followed_both_ways_from_a_middle_reference() {
    let truths: Vec<_> = (-12..18).map(f64::from).map(|t| motion(&[0.4 * t, 0.0, 0.5 * t])).collect();
    let found = align_stack(&film(&truths, 0.1), 12, None);
    assert!(largest_error(&found, &truths) < 0.05);
    assert_eq!([found[0].model, found[29].model], [Some(Model::Rigid); 2]);
}

#[test]
fn a_model_that_was_asked_for_is_kept() {
    let truths = jitter(6, 3.0);
    let found = align_stack(&film(&truths, 0.1), 0, Some(Model::Affine));
    assert!(
        largest_error(&found, &truths) < 0.05 && found.iter().all(|one| one.model == Some(Model::Affine))
    );
}

#[test]
fn a_view_that_leaves_the_first_frame_is_followed() {
    let truths: Vec<_> = (0..36).map(f64::from).map(|t| motion(&[7.3 * t, -2.1 * t])).collect();
    assert!(largest_error(&align_stack(&film(&truths, 0.1), 0, None), &truths) < 0.3);
}

#[test]
fn a_sudden_turn_is_found_by_a_search() {
    let truths = [0.0, 0.0, 0.0, 70.0, 70.0].map(|degrees| motion(&[0.0, 0.0, degrees]));
    assert!(largest_error(&align_stack(&film(&truths, 0.1), 0, None), &truths) < 0.1);
}

#[test]
fn a_fixed_pattern_does_not_hold_the_frames_in_place() {
    let truths: Vec<_> = (0..4).map(f64::from).map(|t| motion(&[6.2 * t, -4.6 * t])).collect();
    let frames: Vec<_> = film(&truths, 0.02).iter().map(|frame| noisy(frame, 1.5, 99)).collect();
    assert!(largest_error(&align_stack(&frames, 0, None), &truths) < 1.0);
}

#[test]
fn impossible_counts_and_references_are_refused() {
    for (count, reference, key) in
        [(0, 0, "frames"), (MOST_FRAMES + 1, 0, "frames"), (3, 3, "options.reference")]
    {
        assert!(StackAligner::new(count, reference, None).err().unwrap().to_string().starts_with(key));
    }
}
