//! Checks what a function returned: against other values, against slopes, or as draws from a distribution.

use super::{Check, quoted};
use crate::settings::Value;
use crate::{Error, Result};

/// Right samplers are called wrong about once in this many comparisons.
const FALSE_ALARMS: f64 = 1e9;
/// Of a long draw, only this many numbers are compared.
const MOST_COMPARED: usize = 16;

/// The parts of a list or an object, each with the text that selects it.
fn parts(value: &Value) -> Option<Vec<(String, Value)>> {
    let indexed = |items: Vec<Value>| {
        items.into_iter().enumerate().map(|(index, item)| (format!("[{index}]"), item)).collect()
    };
    match value {
        Value::Numbers(numbers) => Some(indexed(numbers.iter().map(|&number| number.into()).collect())),
        Value::List(items) => Some(indexed(items.clone())),
        Value::Object(members) => {
            Some(members.iter().map(|(key, member)| (format!(".{key}"), member.clone())).collect())
        }
        _ => None,
    }
}

/// Every number in a value, in order. A flag counts as 0 or 1.
fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Number(number) => vec![*number],
        Value::Flag(flag) => vec![f64::from(*flag)],
        _ => parts(value).into_iter().flatten().flat_map(|(_, part)| numbers_in(&part)).collect(),
    }
}

/// A value in few words, with its numbers if they are few.
fn described(value: &Value) -> String {
    match (value, parts(value)) {
        (Value::Number(number), _) => quoted(*number),
        (Value::Null, _) => "nothing".into(),
        (Value::List(_) | Value::Numbers(_), Some(parts)) if numbers_in(value).len() <= MOST_COMPARED => {
            format!("[{}]", parts.iter().map(|(_, part)| described(part)).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// The first place at which two values differ. A number may be off by `tolerance` of itself, or of `scale` if that is more.
fn difference(place: &str, expected: &Value, given: &Value, tolerance: f64, scale: f64) -> Option<String> {
    let mismatch = || Some(format!("{place} is {}, but should be {}", described(given), described(expected)));
    match (expected, given, parts(expected).zip(parts(given))) {
        (&Value::Number(a), &Value::Number(b), _) => {
            let is_close = a == b
                || (a.is_nan() && b.is_nan())
                || (a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(scale));
            if is_close { None } else { mismatch() }
        }
        (Value::Object(_), Value::Object(_), Some((wanted, found))) => {
            wanted.iter().find_map(|(key, part)| {
                let theirs =
                    found.iter().find(|(other, _)| other == key).map_or(&Value::Null, |(_, part)| part);
                difference(&format!("{place}{key}"), part, theirs, tolerance, largest_in(part))
            })
        }
        (Value::Object(_), ..) | (_, Value::Object(_), _) => mismatch(),
        (_, _, Some((wanted, found))) if wanted.len() == found.len() => {
            wanted.iter().zip(&found).find_map(|((key, part), (_, theirs))| {
                difference(&format!("{place}{key}"), part, theirs, tolerance, scale)
            })
        }
        _ if expected == given => None,
        _ => mismatch(),
    }
}

/// What the numbers of a value are measured against, so that one which should be 0 may be off by rounding.
fn largest_in(value: &Value) -> f64 {
    /// A value that should be all zeros is measured against this.
    const LEAST: f64 = 1e-6;
    numbers_in(value).into_iter().map(f64::abs).filter(|number| number.is_finite()).fold(LEAST, f64::max)
}

/// The first fault that `fault_in` finds in what some calls gave, named with its call.
fn first_fault(
    name: &str,
    calls: &[Value],
    passed: &str,
    fault_in: impl Fn(usize) -> Option<String>,
) -> Check {
    let fault = calls.iter().enumerate().find_map(|(call, inputs)| {
        let inputs: Vec<_> =
            parts(inputs).into_iter().flatten().map(|(_, input)| described(&input)).collect();
        Some(format!("For {name}({}), {}.", inputs.join(", "), fault_in(call)?))
    });
    fault.map_or_else(|| Check::passed(format!("{passed} on all {} inputs.", calls.len())), Check::failed)
}

/// Whether a function gave the expected value in each call, whose arguments `calls` lists. A number may be off by
/// `tolerance` of the largest beside it.
pub fn compare_values(
    name: &str,
    calls: &[Value],
    expected: &[Value],
    given: &[Value],
    tolerance: f64,
) -> Check {
    first_fault(name, calls, "It is right", |call| {
        let wanted = expected.get(call)?;
        difference(
            "the result",
            wanted,
            given.get(call).unwrap_or(&Value::Null),
            tolerance,
            largest_in(wanted),
        )
    })
}

/// Whether a sampler's draws in each call could have come from the distribution that the expected ones did. Each of
/// their numbers is compared by the Kolmogorov-Smirnov test, and so are the sum and the difference of neighbours.
pub fn compare_samples(name: &str, calls: &[Value], expected: &[Vec<Value>], given: &[Vec<Value>]) -> Check {
    first_fault(name, calls, "Its draws have the right distribution", |call| {
        let [wanted, found] = [expected, given]
            .map(|all| all.get(call).into_iter().flatten().map(numbers_in).collect::<Vec<_>>());
        let size = wanted.first()?.len();
        if found.len() != wanted.len()
            || found.iter().any(|draw| draw.len() != size || draw.iter().any(|number| number.is_nan()))
        {
            return Some(format!("each draw should have {size} numbers, none of them NaN"));
        }
        let singles = (0..size.min(MOST_COMPARED)).map(|i| {
            (if size == 1 { "the draw".into() } else { format!("number {i} of a draw") }, i, i, 0.0)
        });
        let pairs = (1..size.min(MOST_COMPARED)).flat_map(|i| {
            [("sum", 1.0), ("difference", -1.0)]
                .map(|(word, sign)| (format!("the {word} of numbers {} and {i}", i - 1), i - 1, i, sign))
        });
        singles.chain(pairs).find_map(|(what, first, second, sign)| {
            // Single precision makes equal outcomes that were rounded differently equal again.
            let [wanted, found] = [&wanted, &found]
                .map(|draws| draws.iter().map(|draw| (draw[first] + sign * draw[second]) as f32).collect());
            let (at, [right, yours]) = widest_gap(wanted, found)?;
            Some(format!(
                "{what} is at most {at} in {:.1}% of your draws, but should be in {:.1}%",
                100.0 * yours,
                100.0 * right
            ))
        })
    })
}

/// Where two samples of one size differ most in their share of values up to there, if chance cannot explain that.
fn widest_gap(mut first: Vec<f32>, mut second: Vec<f32>) -> Option<(f32, [f64; 2])> {
    first.sort_by(f32::total_cmp);
    second.sort_by(f32::total_cmp);
    let count = first.len() as f64;
    let shares =
        |at: f32| [&first, &second].map(|sample| sample.partition_point(|&value| value <= at) as f64 / count);
    let gap = |(_, [a, b]): &(f32, [f64; 2])| (a - b).abs();
    let widest =
        first.iter().chain(&second).map(|&at| (at, shares(at))).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    (gap(&widest) > ((2.0 * FALSE_ALARMS).ln() / count).sqrt()).then_some(widest)
}

/// The slopes of a function at `point`, by central differences, in the shape of `point`: a number, or nested lists.
pub fn numeric_gradient(point: &Value, function: &mut dyn FnMut(&Value) -> Result<f64>) -> Result<Value> {
    if let Value::Number(x) = *point {
        // The cube root of the precision balances the errors of rounding and of the difference.
        let reach = f64::EPSILON.cbrt() * x.abs().max(1.0);
        return Ok(((function(&(x + reach).into())? - function(&(x - reach).into())?) / (2.0 * reach)).into());
    }
    let items = parts(point)
        .filter(|_| !matches!(point, Value::Object(_)))
        .ok_or_else(|| Error::invalid("the first input", point, "numbers"))?;
    let mut items: Vec<_> = items.into_iter().map(|(_, item)| item).collect();
    let mut slopes = Vec::new();
    for index in 0..items.len() {
        let item = items[index].clone();
        slopes.push(numeric_gradient(&item, &mut |moved| {
            items[index] = moved.clone();
            function(&Value::List(items.clone()))
        })?);
        items[index] = item;
    }
    Ok(Value::List(slopes))
}
