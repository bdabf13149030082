//! Alignment must not move, resize or bend what the images do not prove. Every scene is drawn, so its motion is known.

use crate::scenes::{SIZE, draw, error, error_of, hills, motion, moved, noisy, uniform};
use crate::stacks::align_with;
use descent_lab_imaging::Image;
use descent_lab_imaging::align::{Alignment, Options, register};
use descent_lab_imaging::geometry::{Matrix, Model, Point};
use descent_lab_imaging::stack::Motions;

const AUTO: Motions = Motions { model: None, deformable: false, are_slices: false };
const BENDING: Motions = Motions { deformable: true, ..AUTO };

fn spot([x, y]: Point, centre: Point, radius: f64) -> f64 {
    (-((x - centre[0]).powi(2) + (y - centre[1]).powi(2)) / (2.0 * radius * radius)).exp()
}

/// Scattered round cells, whose brightness is about 1.
fn cells(seed: u64) -> Image {
    let centre =
        |cell: i64| [0, 1].map(|axis| SIZE[axis] as f64 * (0.5 + 0.5 * uniform(seed, [cell, axis as i64])));
    let centres: Vec<Point> = (0..100).map(centre).collect();
    draw(|point| centres.iter().map(|&centre| spot(point, centre, 2.5)).sum())
}

fn film(count: u64, noise: f64, frame: impl Fn(u64) -> Image) -> Vec<Image> {
    (0..count).map(|index| noisy(&frame(index), noise, index)).collect()
}

fn still_error(found: &Alignment) -> f64 {
    error_of(found, &Matrix::IDENTITY)
}

#[test]
fn two_cells_that_fire_in_turn_do_not_move_a_still_movie() {
    for (seed, brightness) in [(1, 30.0), (2, 8.0)] {
        let dim = cells(seed);
        let frames = film(30, 0.5, |index| {
            let centre = [[64.0, 60.0], [104.0, 70.0]][index as usize / 10 % 2];
            draw(|[x, y]| f64::from(dim.at(x as usize, y as usize)) + brightness * spot([x, y], centre, 4.0))
        });
        let errors = Vec::from_iter(align_with(&frames, 0, AUTO).iter().map(still_error));
        assert!(errors.iter().all(|&error| error < 0.7), "{errors:.1?}");
    }
}

#[test]
fn another_scene_is_refused_after_a_cut_or_on_every_other_page() {
    let scenes = [cells(3), cells(4)];
    for (noise, period) in [(0.08, 10), (0.08, 1), (0.7, 10), (0.7, 1)] {
        let frames = film(20, noise, |index| scenes[index as usize / period % 2].clone());
        for (index, found) in align_with(&frames, 0, AUTO).iter().enumerate() {
            assert_eq!(found.reason.is_some(), index / period % 2 == 1, "frame {index}, {noise}, {period}");
        }
    }
}

#[test]
fn a_reference_of_another_scene_hands_its_place_to_the_next_frame() {
    let shift = |index: u64| Matrix::translation([0, 1].map(|axis| 12.0 * uniform(3, [index as i64, axis])));
    let frames = film(30, 0.1, |index| moved(hills(if index == 0 { 2 } else { 1 }), &shift(index)));
    let found = align_with(&frames, 0, AUTO);
    assert!(found[0].reason.is_some());
    for (index, found) in (0..).zip(&found).skip(1) {
        assert!(error_of(found, &shift(1).inverse().unwrap().then(&shift(index))) < 0.1, "frame {index}");
    }
}

/// With this noise, a search finds a turn of the bead that just passes its tests.
#[test]
fn a_round_bead_is_not_turned() {
    let bead = draw(|point| spot(point, [70.0, 152.0], 5.0));
    let frames = Vec::from_iter((0..4).map(|index| noisy(&bead, 0.02 / (1 + index) as f64, 156 + index)));
    for found in align_with(&frames, 0, Motions { are_slices: true, ..AUTO }) {
        assert!(found.reason.is_some() || still_error(&found) < 1.0, "{found:?}");
    }
}

#[test]
fn stripes_do_not_slide() {
    for (noise, slant) in [(0.1, 0.0), (1.5, 0.3)] {
        let frames = film(5, noise, |_| draw(|[x, y]| ((x + slant * y) / 2.0).cos()));
        for found in align_with(&frames, 0, AUTO) {
            assert!(found.reason.is_some() || still_error(&found) < 0.5, "{noise}: {found:?}");
        }
    }
}

#[test]
fn an_outline_that_grows_is_not_a_zoom_and_a_zoom_is() {
    let body = |index: u64| {
        let (radius, turn) = (30.0 + 1.5 * index as f64, index as f64 / 4.0);
        draw(|point @ [x, y]| {
            let inside = 1.0 / (1.0 + ((x - 99.5).hypot(1.3 * (y - 79.5)) - radius).exp());
            inside * (4.0 + 0.7 * (turn.cos() * hills(5)(point) + turn.sin() * hills(6)(point)))
        })
    };
    for are_slices in [false, true] {
        let found = align_with(&film(14, 0.05, body), 0, Motions { are_slices, ..AUTO });
        assert!(found.iter().all(|one| one.model <= Some(Model::Rigid)));
    }
    let zoom = |index: u64| motion(&[0.0, 0.0, 0.0, 1.0 + 0.004 * index as f64]);
    let frames = film(10, 0.3, |index| moved(hills(1), &zoom(index)));
    assert!(error_of(&align_with(&frames, 0, AUTO)[9], &zoom(9)) < 0.1);
    assert!(align_with(&frames, 0, Motions { are_slices: true, ..AUTO })[9].model <= Some(Model::Rigid));
}

/// How much smaller the radius of a slice of the head is than that of the first.
fn shrinkage(index: u64) -> f64 {
    0.25 * (index * index) as f64
}

/// A slice as at the top of a head, moved by `shift`. The front of the rim moves back by `lean` times what it shrinks.
fn slice_of_head(index: u64, lean: f64, shift: Point) -> Image {
    let (shrunk, turn) = (shrinkage(index), index as f64 / 3.0);
    draw(|[x, y]| {
        let point @ [x, y] = [x - shift[0], y - shift[1]];
        let depth = 66.0 - shrunk - (x - 99.5).hypot(y - 80.0 - lean * shrunk);
        let inside = turn.cos() * hills(5)(point) + turn.sin() * hills(6)(point);
        let rim = (6.0 + (150.0 - y) / 20.0) * (-depth * depth / 30.0).exp();
        rim + (2.0 + 0.5 * inside) / (1.0 + (-depth).exp())
    })
}

#[test]
fn an_outline_that_shrinks_to_one_side_is_not_a_shift() {
    let frames = film(11, 0.05, |index| slice_of_head(index, 1.0, [0.0; 2]));
    let found = align_with(&frames, 0, Motions { are_slices: true, ..AUTO });
    let errors = Vec::from_iter(found.iter().filter(|one| one.reason.is_none()).map(still_error));
    assert!(errors.len() > 7 && errors.iter().all(|&error| error < 2.0), "{errors:.1?}");
}

#[test]
fn a_volume_stays_in_place_from_either_end_even_if_it_is_taken_for_a_movie() {
    let frames = film(14, 0.05, |index| slice_of_head(index, 0.2, [0.0; 2]));
    for (reference, are_slices) in [(0, false), (13, false), (0, true), (13, true)] {
        let found = align_with(&frames, reference, Motions { are_slices, ..AUTO });
        let errors = Vec::from_iter(found.iter().filter(|one| one.reason.is_none()).map(still_error));
        assert!(errors.iter().all(|&error| error < 2.0), "{reference}, {are_slices}: {errors:.1?}");
        assert!(errors.len() == frames.len() || !are_slices);
    }
}

#[test]
fn shifted_slices_are_aligned_by_their_middles_and_not_by_one_side() {
    let shift = |index: u64| [[0.0, 0.0], [9.0, -5.0], [-4.0, -11.0]][index as usize % 3];
    let frames = film(14, 0.05, |index| slice_of_head(index, 0.0, shift(index)));
    for (index, found) in (0..).zip(align_with(&frames, 0, Motions { are_slices: true, ..AUTO })) {
        let error = error_of(&found, &Matrix::translation(shift(index)));
        // A match of one side would be off by all that the radius has shrunk.
        assert!(error < 1.0 + 0.25 * shrinkage(index), "slice {index} is {error} px off");
    }
}

#[test]
fn slices_are_turned_only_if_their_detail_turns() {
    let slices = Motions { are_slices: true, ..AUTO };
    // Out of focus, a tilted ellipse becomes round.
    let blurred = |index: u64| {
        let blur = 22.0 - index as f64;
        draw(|[x, y]| {
            let (along, across) =
                (0.94 * (x - 99.5) + 0.34 * (y - 79.5), 0.94 * (y - 79.5) - 0.34 * (x - 99.5));
            spot([along / blur.hypot(20.0), across / blur.hypot(10.0)], [0.0; 2], 1.0)
        })
    };
    for found in align_with(&film(20, 0.005, blurred), 0, slices) {
        assert!(found.reason.is_some() || still_error(&found) < 1.0, "{found:?}");
    }
    let turn = |index: u64| motion(&[0.0, 0.0, [0.0, 5.0, -4.0][index as usize % 3]]);
    let section = |index: u64| {
        let (sin, cos) = (0.3 * index as f64).sin_cos();
        moved(|point| cos * hills(7)(point) + sin * hills(8)(point), &turn(index))
    };
    for (index, found) in (0..).zip(align_with(&film(8, 0.1, section), 0, slices)) {
        assert!(error_of(&found, &turn(index)) < 1.0, "section {index}");
    }
}

#[test]
fn a_movie_that_was_saved_as_slices_is_aligned_to_a_fraction_of_a_pixel() {
    let drift = |index: u64| Matrix::translation([0.3 * index as f64, 0.4 * (index % 2) as f64]);
    let frames = film(8, 0.1, |index| moved(hills(1), &drift(index)));
    for (index, found) in (0..).zip(align_with(&frames, 0, Motions { are_slices: true, ..AUTO })) {
        assert!(error_of(&found, &drift(index)) < 0.05, "frame {index}");
    }
}

#[test]
fn sections_whose_parts_wander_stay_in_place_unless_they_were_shifted() {
    let section = |index: u64| {
        let (shift, depth) = (if index >= 8 { 9.0 } else { 0.0 }, index as f64);
        draw(|[x, y]| {
            let lean = |seed| {
                0.7 * depth * hills(seed)([(x - shift) / 9.0 + 7.0 * depth.sqrt(), y / 9.0])
                    / (1.0 + depth).sqrt()
            };
            let place = [x - shift + lean(11), y + lean(12)];
            (0.5 * depth).cos() * hills(7)(place) + (0.5 * depth).sin() * hills(8)(place)
        })
    };
    for (index, found) in
        align_with(&film(12, 0.1, section), 0, Motions { are_slices: true, ..AUTO }).iter().enumerate()
    {
        let error = error_of(found, &Matrix::translation([if index >= 8 { 9.0 } else { 0.0 }, 0.0]));
        assert!(error < 2.5, "section {index} is {error} px off");
    }
}

#[test]
fn a_noisy_movie_that_bends_is_followed_and_a_still_one_is_hardly_bent() {
    for (amount, bound) in [(2.0, 0.2), (0.0, 0.12)] {
        // Each frame shows at a point what the scene has at `source` of it. The reference is bent too.
        let source = |index: u64, [x, y]: Point| {
            let phase = |axis| 3.0 * uniform(9, [index as i64, axis]);
            [x + amount * (y / 30.0 + phase(0)).sin() + phase(2), y + amount * (x / 35.0 + phase(1)).sin()]
        };
        let found =
            align_with(&film(28, 0.4, |index| draw(|point| hills(1)(source(index, point)))), 0, BENDING);
        let miss = |(index, found): (u64, &Alignment)| {
            error(|point| source(index, found.transform().unwrap().map(point)), |point| source(0, point))
        };
        let mut errors: Vec<f64> = (0..).zip(&found).map(miss).collect();
        assert_eq!(errors[0], 0.0);
        errors.sort_by(f64::total_cmp);
        assert!(errors[14] < bound && errors[27] < 2.0 * bound, "{errors:.2?}");
    }
}

#[test]
fn a_thin_overlap_through_a_lens_is_not_given_a_perspective() {
    for seed in 1..4 {
        let tile = |left: f64, noise| {
            let shade = |x: usize, y: usize| {
                let [u, v] = [x as f64 - 199.5, y as f64 - 159.5];
                let barrel = 1.0 + 2e-8 * (u * u + v * v);
                hills(seed)([left + u * barrel, v * barrel]) as f32
            };
            noisy(&Image::from_fn(400, 320, shade), 0.2, noise)
        };
        let found = register(&tile(0.0, 1), &tile(350.0, 2), None, &Options::default(), &mut |_| {});
        let [x, y] = found.transform().unwrap().map([0.0, 0.0]);
        assert!((x + 350.0).hypot(y) < 2.0, "{:?}", found.model);
    }
}

#[test]
fn the_residual_counts_a_part_that_is_out_of_reach() {
    let folded = draw(|[x, y]| hills(1)([x, y + 0.15 * (x - 100.0).max(0.0) + 3.0]));
    let options = Options { model: Some(Model::Translation), ..Options::default() };
    // A quarter of the picture is over 7 px off.
    let found = register(&draw(hills(1)), &folded, None, &options, &mut |_| {});
    assert!(found.residual > Some(4.0), "{found:?}");
}

/// Its coarse levels are an even grey, and so agree no better than two different pictures under one watermark.
#[test]
fn a_page_of_fine_print_matches_itself() {
    let page = draw(|[x, y]| {
        f64::from(x as usize / 2 % 2 == usize::from(uniform(1, [x as i64 / 4, y as i64 / 2]) > 0.0))
    });
    assert!(still_error(&register(&page, &page, None, &Options::default(), &mut |_| {})) < 1e-3);
}
