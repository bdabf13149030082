//! Sums of squares from Moré, Garbow and Hillstrom, "Testing unconstrained optimization software" (1981).
//! `tests/fixtures/more-garbow-hillstrom.py` has the same residuals, and records what SciPy makes of them.

use super::dual::Dual;
use std::f64::consts::PI;

const BARD: [f64; 15] =
    [0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39];
const KOWALIK: [[f64; 11]; 2] = [
    [0.1957, 0.1947, 0.1735, 0.1600, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246],
    [4.0, 2.0, 1.0, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625],
];

fn sum(terms: impl IntoIterator<Item = Dual>) -> Dual {
    terms.into_iter().fold(Dual(0.0, 0.0), |sum, term| sum + term)
}

pub fn sum_of_squares(name: &str, x: &[Dual]) -> Dual {
    let each = |count: u32, residual: &dyn Fn(f64) -> Dual| (1..=count).map(|i| residual(i.into())).collect();
    let n = x.len() as f64;
    let residuals: Vec<Dual> = match name {
        "rosenbrock" | "extended rosenbrock" => {
            x.chunks(2).flat_map(|x| [10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]).collect()
        }
        "freudenstein roth" => vec![
            x[0] - 13.0 + ((5.0 - x[1]) * x[1] - 2.0) * x[1],
            x[0] - 29.0 + ((x[1] + 1.0) * x[1] - 14.0) * x[1],
        ],
        "powell badly scaled" => {
            vec![1e4 * x[0] * x[1] - 1.0, (0.0 - x[0]).exp() + (0.0 - x[1]).exp() - 1.0001]
        }
        "brown badly scaled" => vec![x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0],
        "beale" => each(3, &|i| [1.5, 2.25, 2.625][i as usize - 1] - x[0] * (1.0 - x[1].powf(i))),
        "helical valley" => {
            let turn = (x[1] / x[0]).atan() / (2.0 * PI) + if x[0].0 < 0.0 { 0.5 } else { 0.0 };
            vec![10.0 * (x[2] - 10.0 * turn), 10.0 * ((x[0] * x[0] + x[1] * x[1]).powf(0.5) - 1.0), x[2]]
        }
        "bard" => {
            each(15, &|i| BARD[i as usize - 1] - x[0] - i / ((16.0 - i) * x[1] + i.min(16.0 - i) * x[2]))
        }
        "box" => each(10, &|i| {
            (-0.1 * i * x[0]).exp() - (-0.1 * i * x[1]).exp() - x[2] * ((-0.1 * i).exp() - (-i).exp())
        }),
        "powell singular" => vec![
            x[0] + 10.0 * x[1],
            5_f64.sqrt() * (x[2] - x[3]),
            (x[1] - 2.0 * x[2]).powf(2.0),
            10_f64.sqrt() * (x[0] - x[3]).powf(2.0),
        ],
        "wood" => vec![
            10.0 * (x[1] - x[0] * x[0]),
            1.0 - x[0],
            90_f64.sqrt() * (x[3] - x[2] * x[2]),
            1.0 - x[2],
            10_f64.sqrt() * (x[1] + x[3] - 2.0),
            (x[1] - x[3]) / 10_f64.sqrt(),
        ],
        "kowalik osborne" => each(11, &|i| {
            let [y, u] = KOWALIK.map(|column| column[i as usize - 1]);
            y - x[0] * (u * u + u * x[1]) / (u * u + u * x[2] + x[3])
        }),
        "brown dennis" => each(20, &|i| {
            let t = i / 5.0;
            (x[0] + t * x[1] - t.exp()).powf(2.0) + (x[2] + x[3] * t.sin() - t.cos()).powf(2.0)
        }),
        "penalty" => x
            .iter()
            .map(|&x| 1e-5_f64.sqrt() * (x - 1.0))
            .chain([sum(x.iter().map(|&x| x * x)) - 0.25])
            .collect(),
        "variably dimensioned" => {
            let weighted = sum(x.iter().zip(1..).map(|(&x, j)| f64::from(j) * (x - 1.0)));
            x.iter().map(|&x| x - 1.0).chain([weighted, weighted * weighted]).collect()
        }
        "brown almost linear" => {
            let product = x.iter().fold(Dual(1.0, 0.0), |product, &x| product * x);
            x[1..]
                .iter()
                .map(|&one| one + sum(x.iter().copied()) - (n + 1.0))
                .chain([product - 1.0])
                .collect()
        }
        _ => unreachable!("{name}"),
    };
    sum(residuals.into_iter().map(|residual| residual * residual))
}
