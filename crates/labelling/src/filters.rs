//! Small filters on planes, which are one channel's numbers row by row. The edge pixels repeat outside.

/// A plane with a border, so that a filter can read shifted rows with no test for the edge.
struct Padded {
    numbers: Vec<f32>,
    width: usize,
    reach: usize,
}

impl Padded {
    fn new(plane: &[f32], width: usize, reach: usize) -> Self {
        let height = plane.len() / width;
        let mut numbers = Vec::with_capacity((width + 2 * reach) * (height + 2 * reach));
        for y in 0..height + 2 * reach {
            let row = &plane[y.saturating_sub(reach).min(height - 1) * width..][..width];
            numbers.extend(std::iter::repeat_n(row[0], reach));
            numbers.extend_from_slice(row);
            numbers.extend(std::iter::repeat_n(row[width - 1], reach));
        }
        Self { numbers, width, reach }
    }

    /// For each pixel of row `y`, the number that lies so many columns and rows from it.
    #[inline]
    fn row(&self, y: usize, [across, down]: [isize; 2]) -> &[f32] {
        let start = (y + self.reach).wrapping_add_signed(down) * (self.width + 2 * self.reach);
        &self.numbers[start + self.reach.wrapping_add_signed(across)..][..self.width]
    }
}

/// The value among each pixel and its eight neighbours that `pick` prefers, such as the greatest.
pub fn extremes(plane: &[f32], width: usize, pick: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let (padded, mut result) = (Padded::new(plane, width, 1), plane.to_vec());
    for (y, row) in result.chunks_exact_mut(width).enumerate() {
        for down in -1..=1 {
            let [left, middle, right] = [-1, 0, 1].map(|across| padded.row(y, [across, down]));
            for (((best, &left), &middle), &right) in row.iter_mut().zip(left).zip(middle).zip(right) {
                *best = pick(pick(*best, left), pick(middle, right));
            }
        }
    }
    result
}

/// The even columns of the even rows.
pub fn decimate(plane: &[f32], width: usize) -> Vec<f32> {
    let mut result = Vec::with_capacity(width.div_ceil(2) * (plane.len() / width).div_ceil(2));
    plane.chunks_exact(width).step_by(2).for_each(|row| result.extend(row.chunks(2).map(|pair| pair[0])));
    result
}

/// The signed square root. It brings faint and strong responses into one range, which a network learns from better.
#[inline]
pub fn compress(response: f32) -> f32 {
    response.abs().sqrt().copysign(response)
}

/// The length of the gradient, and the greater and the lesser eigenvalue of the Hessian, each compressed.
/// They describe edges, ridges and spots, and do not change when the image is turned.
pub fn derivatives(plane: &[f32], width: usize) -> [Vec<f32>; 3] {
    let padded = Padded::new(plane, width, 1);
    let [mut slopes, mut greater, mut lesser] = [0; 3].map(|_| vec![0.0; plane.len()]);
    for y in 0..plane.len() / width {
        let row = |across, down| padded.row(y, [across, down]);
        let (left, here, right, up, down) = (row(-1, 0), row(0, 0), row(1, 0), row(0, -1), row(0, 1));
        let (up_left, up_right, down_left, down_right) = (row(-1, -1), row(1, -1), row(-1, 1), row(1, 1));
        let slopes = &mut slopes[y * width..][..width];
        let (greater, lesser) = (&mut greater[y * width..][..width], &mut lesser[y * width..][..width]);
        for x in 0..width {
            let (dx, dy) = (0.5 * (right[x] - left[x]), 0.5 * (down[x] - up[x]));
            slopes[x] = (dx * dx + dy * dy).sqrt().sqrt();
        }
        for x in 0..width {
            let (xx, yy) = (left[x] + right[x] - 2.0 * here[x], up[x] + down[x] - 2.0 * here[x]);
            let xy = 0.25 * (up_left[x] + down_right[x] - up_right[x] - down_left[x]);
            let (mean, radius) = (0.5 * (xx + yy), (0.25 * (xx - yy) * (xx - yy) + xy * xy).sqrt());
            (greater[x], lesser[x]) = (compress(mean + radius), compress(mean - radius));
        }
    }
    [slopes, greater, lesser]
}

/// How far the brightest and the darkest straight line through each pixel are from the mean of all such lines,
/// compressed. Averaging along a line finds one that is too thin and faint for the Hessian.
pub fn lines(plane: &[f32], width: usize) -> [Vec<f32>; 2] {
    /// A line runs this many pixels to each side.
    const REACH: isize = 5;
    /// The far end of a line in each of eight directions, about 22° apart.
    const ENDS: [[isize; 2]; 8] = [[5, 0], [5, 2], [4, 4], [2, 5], [0, 5], [-2, 5], [-4, 4], [-5, 2]];
    let padded = Padded::new(plane, width, REACH as usize);
    let [mut brightest, mut darkest] = [f32::MIN, f32::MAX].map(|start| vec![start; plane.len()]);
    let (mut sums, mut totals) = (vec![0.0; width], vec![0.0; width]);
    for y in 0..plane.len() / width {
        let (brightest, darkest) = (&mut brightest[y * width..][..width], &mut darkest[y * width..][..width]);
        let (sums, totals) = (&mut sums[..width], &mut totals[..width]);
        totals.fill(0.0);
        for end in ENDS {
            // The pixel itself is on every line, so it is left out.
            sums.fill(0.0);
            for step in 1..=REACH {
                let offset = end.map(|far| (2 * far * step + far.signum() * REACH) / (2 * REACH));
                let (ahead, behind) = (padded.row(y, offset), padded.row(y, offset.map(|by| -by)));
                sums.iter_mut().zip(ahead).zip(behind).for_each(|((sum, a), b)| *sum += a + b);
            }
            for x in 0..width {
                brightest[x] = if sums[x] > brightest[x] { sums[x] } else { brightest[x] };
                darkest[x] = if sums[x] < darkest[x] { sums[x] } else { darkest[x] };
                totals[x] += sums[x];
            }
        }
        for extremes in [brightest, darkest] {
            for (extreme, total) in extremes.iter_mut().zip(&*totals) {
                *extreme = compress((*extreme - total / ENDS.len() as f32) / (2 * REACH) as f32);
            }
        }
    }
    [brightest, darkest]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plane(value: impl Fn(f32, f32) -> f32) -> Vec<f32> {
        (0..21 * 21).map(|at| value((at % 21) as f32 - 10.0, (at / 21) as f32 - 10.0)).collect()
    }

    const MIDDLE: usize = 10 * 21 + 10;

    #[test]
    fn a_quadratic_has_the_derivatives_that_calculus_gives() {
        // The gradient is (3, 4). The Hessian has the rows (0, 6) and (6, 5), so its eigenvalues are 9 and −4.
        let found = derivatives(&plane(|x, y| 3.0 * x + 4.0 * y + 6.0 * x * y + 2.5 * y * y), 21);
        assert_eq!(found.map(|plane| plane[MIDDLE]), [5_f32.sqrt(), 3.0, -2.0]);
    }

    #[test]
    fn a_slope_has_its_extremes_at_two_corners() {
        let slope = plane(|x, y| x - 2.0 * y);
        assert_eq!([f32::max, f32::min].map(|pick| extremes(&slope, 21, pick)[MIDDLE]), [3.0, -3.0]);
    }

    #[test]
    fn a_line_answers_alike_across_and_down() {
        let [across, down] = [plane(|_, y| f32::from(y == 0.0)), plane(|x, _| f32::from(x == 0.0))]
            .map(|line| lines(&line, 21)[0][MIDDLE]);
        // One direction has all ten pixels on the line, and the two beside it have two each.
        assert!((across * across - (1.0 - 1.4 / 8.0)).abs() < 1e-6);
        assert_eq!(across, down);
    }
}
