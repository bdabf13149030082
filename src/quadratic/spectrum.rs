//! The eigenpairs of a symmetric matrix of hundreds of rows, for which Jacobi's rotations would take seconds.
//! Householder's reflections make it tridiagonal, and QR steps with Wilkinson's shift finish (Golub and Van Loan, 8.3).

use crate::optim::vector::{add_scaled, dot, largest};

/// An eigenvalue takes two or three steps.
const MOST_STEPS_EACH: usize = 30;

/// The eigenvalues from the lowest, and the unit eigenvector of each. `matrix` holds `n` rows of `n`.
pub fn spectrum(matrix: &[f64], n: usize) -> (Vec<f64>, Vec<Vec<f64>>) {
    let mut a: Vec<Vec<f64>> = matrix.chunks(n).map(<[f64]>::to_vec).collect();
    let mut vectors: Vec<Vec<f64>> = (0..n).map(|i| (0..n).map(|j| f64::from(i == j)).collect()).collect();
    let mut beside = vec![0.0; n];
    for k in 1..n {
        let mut v = a[k - 1][k..].to_vec();
        beside[k - 1] = -dot(&v, &v).sqrt().copysign(v[0]);
        v[0] -= beside[k - 1];
        let factor = 2.0 / dot(&v, &v);
        if !factor.is_finite() {
            continue;
        }
        let mut w: Vec<f64> = a[k..].iter().map(|row| factor * dot(&row[k..], &v)).collect();
        let along = factor / 2.0 * dot(&w, &v);
        add_scaled(&mut w, -along, &v);
        let mut mixed = vec![0.0; n];
        for (i, row) in a[k..].iter_mut().enumerate() {
            add_scaled(&mut row[k..], -v[i], &w);
            add_scaled(&mut row[k..], -w[i], &v);
            add_scaled(&mut mixed, factor * v[i], &vectors[k + i]);
        }
        vectors[k..].iter_mut().zip(&v).for_each(|(vector, v)| add_scaled(vector, -v, &mixed));
    }
    let mut values: Vec<f64> = (0..n).map(|i| a[i][i]).collect();
    let negligible = f64::EPSILON * largest(matrix);
    for _ in 0..MOST_STEPS_EACH * n {
        let Some(last) = (1..n).rfind(|&i| beside[i - 1].abs() > negligible) else { break };
        let first = (1..last).rfind(|&i| beside[i - 1].abs() <= negligible).unwrap_or(0);
        let (half, end) = ((values[last - 1] - values[last]) / 2.0, beside[last - 1]);
        let shift = values[last] - end * end / (half + half.hypot(end).copysign(half));
        let (mut x, mut bulge) = (values[first] - shift, beside[first]);
        for k in first..last {
            let length = x.hypot(bulge);
            let (cos, sin) = if length > 0.0 { (x / length, bulge / length) } else { (1.0, 0.0) };
            if k > first {
                beside[k - 1] = length;
            }
            let (p, q, r) = (values[k], values[k + 1], beside[k]);
            values[k] = cos * cos * p + 2.0 * cos * sin * r + sin * sin * q;
            values[k + 1] = p + q - values[k];
            beside[k] = cos * sin * (q - p) + (cos * cos - sin * sin) * r;
            (x, bulge) = (beside[k], sin * beside[k + 1]);
            beside[k + 1] *= cos;
            let (upper, lower) = vectors.split_at_mut(k + 1);
            upper[k]
                .iter_mut()
                .zip(&mut lower[0])
                .for_each(|(u, v)| (*u, *v) = (cos * *u + sin * *v, cos * *v - sin * *u));
        }
    }
    let mut pairs: Vec<_> = values.into_iter().zip(vectors).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().unzip()
}
