//! The eigenvalues and eigenvectors of a small symmetric matrix, by Jacobi's rotations.

/// Convergence is quadratic, and takes about ten sweeps.
const MOST_SWEEPS: usize = 50;

/// The eigenpairs once every parameter has been scaled to a curvature of 1, which keeps widely different units from
/// looking singular. The vectors are given in the parameters' own units.
pub fn scaled_eigenpairs(mut hessian: Vec<f64>, n: usize) -> Vec<(f64, Vec<f64>)> {
    let unit = |i: usize| Some(hessian[i * n + i].abs().sqrt().recip()).filter(|unit| unit.is_finite());
    let units: Vec<f64> = (0..n).map(|i| unit(i).unwrap_or(1.0)).collect();
    hessian.iter_mut().enumerate().for_each(|(at, entry)| *entry *= units[at / n] * units[at % n]);
    let mut pairs = eigenpairs(hessian, n);
    for (_, vector) in &mut pairs {
        vector.iter_mut().zip(&units).for_each(|(part, unit)| *part *= unit);
    }
    pairs
}

/// Each eigenvalue with its unit eigenvector, in no particular order. `a` holds `n` rows of `n`.
pub fn eigenpairs(mut a: Vec<f64>, n: usize) -> Vec<(f64, Vec<f64>)> {
    let mut vectors: Vec<f64> = (0..n * n).map(|at| f64::from(at / n == at % n)).collect();
    let negligible = f64::EPSILON / n as f64 * super::vector::largest(&a);
    for _ in 0..MOST_SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in (0..n).flat_map(|p| (p + 1..n).map(move |q| (p, q))) {
            if a[p * n + q].abs() > negligible {
                is_diagonal = false;
                let (sin, cos) =
                    (0.5 * (2.0 * a[p * n + q] / (a[q * n + q] - a[p * n + p])).atan()).sin_cos();
                let rotate = |m: &mut [f64], i: usize, j: usize| {
                    (m[i], m[j]) = (cos * m[i] - sin * m[j], sin * m[i] + cos * m[j]);
                };
                (0..n).for_each(|k| rotate(&mut a, p * n + k, q * n + k));
                (0..n).for_each(|k| rotate(&mut a, k * n + p, k * n + q));
                (0..n).for_each(|k| rotate(&mut vectors, p * n + k, q * n + k));
                (a[p * n + q], a[q * n + p]) = (0.0, 0.0);
            }
        }
        if is_diagonal {
            break;
        }
    }
    vectors.chunks(n).enumerate().map(|(k, vector)| (a[k * n + k], vector.to_vec())).collect()
}
