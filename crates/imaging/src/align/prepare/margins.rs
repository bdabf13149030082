//! Finds what surrounds the scene in an image: a plain frame, or the dark around a round aperture.
//!
//! Two such outlines would match each other better than the scenes do.

use crate::geometry::{Point, distance};
use crate::raster::Image;
use crate::resampling::shrink_grey;
use crate::statistics::quantile;

/// Turns plain bands along the sides into NaN.
///
/// A band is a frame only if the scene starts all along it, which the background of an object does not.
pub fn remove_frame(image: &mut Image) {
    /// How far a frame's intensity may vary, as a share of the image's range. JPEG leaves it not quite flat.
    const TOLERANCE: f32 = 0.02;
    /// Pixels beside a frame that may be mixed with it.
    const FRINGE: usize = 2;
    /// Less than this many pixels within the bands is a mark on a plain ground, and no framed scene.
    const LEAST_SCENE: usize = 16;
    /// A plain rectangle on a plain ground has nothing but its outline. Its intensity changes at most this often along
    /// its middle row and column.
    const PLAIN_CHANGES: usize = 8;
    let size = image.size();
    let at = |axis: usize, line: usize, along: usize| {
        if axis == 0 { image.at(line, along) } else { image.at(along, line) }
    };
    let line_of =
        |axis: usize, side: usize, depth: usize| if side == 0 { depth } else { size[axis] - 1 - depth };
    let differs = |axis, side, depth, along| {
        (at(axis, line_of(axis, side, depth), along) - at(axis, line_of(axis, side, 0), 0)).abs() > TOLERANCE
    };
    let plain = [0, 1].map(|axis| {
        let is_plain = |side, depth| {
            (0..size[1 - axis]).filter(|&along| differs(axis, side, depth, along)).nth(1).is_none()
        };
        [0, 1].map(|side| (0..size[axis]).take_while(|&depth| is_plain(side, depth)).count())
    });
    let mut kept = size.map(|length| 0..length);
    if (0..2).all(|axis| plain[axis][0] + plain[axis][1] + LEAST_SCENE < size[axis]) {
        let span = |axis: usize| plain[axis][0] + FRINGE..size[axis] - plain[axis][1] - FRINGE;
        let changes = |axis: usize| {
            let middle = (span(1 - axis).start + span(1 - axis).end) / 2;
            span(axis).filter(|&line| at(axis, line, middle) != at(axis, line - 1, middle)).count()
        };
        if changes(0) + changes(1) > PLAIN_CHANGES {
            kept = [0, 1].map(|axis| {
                let [before, after] = [0, 1].map(|side| {
                    let depth = plain[axis][side] + FRINGE;
                    let scene = span(1 - axis).filter(|&along| differs(axis, side, depth, along)).count();
                    if depth > FRINGE && 2 * scene > span(1 - axis).len() { depth } else { 0 }
                });
                before..size[axis] - after
            });
        }
    }
    for (y, row) in image.data_mut().chunks_exact_mut(size[0]).enumerate() {
        let columns = if kept[1].contains(&y) { kept[0].clone() } else { 0..0 };
        row[..columns.start].fill(f32::NAN);
        row[columns.end..].fill(f32::NAN);
    }
}

/// Turns all that is outside a round aperture into NaN, as in a view through a fundus camera or an endoscope.
pub fn remove_surround(image: &mut Image) {
    /// The rim is looked for in a copy with about this side, in which noise is averaged away.
    const SIDE: f64 = 128.0;
    /// Pixels of that copy beside the rim that are mixed with it.
    const FRINGE: f64 = 2.0;
    let step = (image.width().min(image.height()) as f64 / SIDE).round().max(1.0);
    let small = shrink_grey(image, step);
    let Some(spans) = spans_within_surround(&small) else { return };
    let size = small.size();
    let mut rim = Vec::new();
    for axis in 0..2 {
        for (line, span) in spans[axis].iter().enumerate().filter(|(_, span)| span[0] < span[1]) {
            let ends = span.iter().filter(|&&end| end > INSET && end + INSET + 1 < size[axis]);
            rim.extend(
                ends.map(
                    |&end| if axis == 0 { [end as f64, line as f64] } else { [line as f64, end as f64] },
                ),
            );
        }
    }
    let Some((centre, radius)) = circle_through(&rim, size[0].min(size[1]) as f64) else { return };
    let is_inside = |x: usize, y: usize| {
        let within = |[first, last]: [usize; 2], at: usize| {
            (first as f64 + FRINGE..last as f64 - FRINGE).contains(&(at as f64))
        };
        within(spans[0][y], x)
            && within(spans[1][x], y)
            && distance([x as f64, y as f64], centre) < (1.0 + ROUNDNESS) * radius
    };
    let kept = Image::from_fn(size[0], size[1], |x, y| if is_inside(x, y) { 0.0 } else { f32::NAN });
    // A plain disc has nothing but its outline.
    let inner = small.data().iter().zip(kept.data()).map(|(intensity, kept)| f64::from(intensity + kept));
    let inner: Vec<f64> = inner.filter(|intensity| !intensity.is_nan()).collect();
    if quantile(inner.clone(), 0.99) - quantile(inner, 0.01) > f64::from(SURROUND_TOLERANCE) / 2.0 {
        let width = image.width();
        for (y, row) in image.data_mut().chunks_exact_mut(width).enumerate() {
            for (x, run) in row.chunks_mut(step as usize).enumerate() {
                if kept.at(x.min(size[0] - 1), (y / step as usize).min(size[1] - 1)).is_nan() {
                    run.fill(f32::NAN);
                }
            }
        }
    }
}

/// Pixels along the sides of the small copy that are skipped, as scans often have a line there.
const INSET: usize = 2;
/// How far the surround's intensity may vary, as a share of the image's range.
const SURROUND_TOLERANCE: f32 = 0.05;
/// How far the rim may be from a circle, as a share of its radius.
const ROUNDNESS: f64 = 0.025;

/// The first and the last pixel of each row, and of each column, that differ from the intensity of the corners.
///
/// `None` unless three corners have one intensity.
fn spans_within_surround(image: &Image) -> Option<[Vec<[usize; 2]>; 2]> {
    let size = image.size();
    /// A smaller image has too few points on its rim to tell a circle.
    const LEAST_SIDE: usize = 32;
    if size[0].min(size[1]) < LEAST_SIDE {
        return None;
    }
    let end = |axis: usize, side: usize| if side == 0 { INSET } else { size[axis] - 1 - INSET };
    let corners = [0, 1, 2, 3].map(|k| image.at(end(0, k % 2), end(1, k / 2)));
    let is_like = |a: f32, b: f32| (a - b).abs() < SURROUND_TOLERANCE;
    let surround = corners.into_iter().find(|&a| corners.iter().filter(|&&b| is_like(a, b)).count() >= 3)?;
    Some([0, 1].map(|axis| {
        let span = |line: usize| {
            let intensity =
                |along: usize| if axis == 0 { image.at(along, line) } else { image.at(line, along) };
            let scene = || (INSET..size[axis] - INSET).filter(|&along| !is_like(intensity(along), surround));
            [scene().next().unwrap_or(0), scene().next_back().unwrap_or(0)]
        };
        (0..size[1 - axis]).map(span).collect()
    }))
}

/// The centre and the radius of a circle that most of `rim` lies on, if it about fills an image of this `side`.
///
/// This is RANSAC, with three points to a try.
fn circle_through(rim: &[Point], side: f64) -> Option<(Point, f64)> {
    /// If three fifths of the points are on the rim, all these tries miss it less than once in a million.
    const TRIES: usize = 60;
    /// An aperture spans most of the image. A circle with less than this share of the side as its radius is an object.
    const LEAST_RADIUS: f64 = 0.35;
    /// The share of the points that must be on the circle. The rest allows for a notch, a label or glare.
    const ON_RIM: f64 = 0.6;
    let through = |attempt: usize| {
        // Multiples of large primes pick three points in no pattern.
        let [a, b, c] = [7919, 104_729, 1_299_709].map(|prime| rim[(attempt + 1) * prime % rim.len()]);
        let [u, v] = [b, c].map(|point| [point[0] - a[0], point[1] - a[1]]);
        let [uu, vv] = [u, v].map(|[x, y]| (x * x + y * y) / (2.0 * (u[0] * v[1] - u[1] * v[0])));
        let centre = [a[0] + v[1] * uu - u[1] * vv, a[1] + u[0] * vv - v[0] * uu];
        (centre, distance(centre, a))
    };
    let votes = |&(centre, radius): &(Point, f64)| {
        rim.iter().filter(|&&point| (distance(point, centre) / radius - 1.0).abs() < ROUNDNESS).count()
    };
    let circles = (0..TRIES).filter(|_| rim.len() as f64 > side).map(through);
    let best =
        circles.filter(|(_, radius)| (LEAST_RADIUS * side..side).contains(radius)).max_by_key(votes)?;
    (votes(&best) as f64 > ON_RIM * rim.len() as f64).then_some(best)
}
