//! A typed constraint, and the named parameters that it and the formula may use.

use crate::formula::{Formula, Mistake, Names};
use crate::optim::Set;
use crate::settings::{Form, Value};
use crate::{Error, Result};

const MOST_CONSTRAINTS: usize = 32;
const MOST_PARAMETERS: usize = 32;
/// Each way to write a relation, with the sign that it stands for. Of two that begin alike, the longer comes first.
const RELATIONS: [(&str, char); 12] = [
    ("<=", '<'),
    (">=", '>'),
    ("==", '='),
    ("≤", '<'),
    ("≥", '>'),
    ("\\leq", '<'),
    ("\\geq", '>'),
    ("\\le ", '<'),
    ("\\ge ", '>'),
    ("<", '<'),
    (">", '>'),
    ("=", '='),
];

/// The condition g ≤ 0, or g = 0.
#[derive(Clone)]
pub struct Constraint {
    pub g: Formula,
    pub is_equality: bool,
    pub text: String,
}

pub fn read_parameters(form: &mut Form) -> Result<Names> {
    let entry = |(name, value): &(String, Value)| {
        Some((name.clone(), value.as_number().filter(|value| value.is_finite())?))
    };
    let parameters: Vec<_> =
        form.field("parameters", "Parameters", "Named numbers for the formula and the constraints.").data(
            "Record<string, number>",
            "an object of at most 32 finite numbers, such as { a: 3 }",
            Value::object([]),
            |value| match value {
                Value::Object(members) if members.len() <= MOST_PARAMETERS => {
                    members.iter().map(entry).collect()
                }
                _ => None,
            },
        )?;
    if let Some((name, _)) = parameters.iter().find(|(name, _)| !Formula::is_free_name(name)) {
        let advice = "A name is a letter and then letters or digits, and is not x, y, e, pi or a function";
        return Err(Error::refused(format!(
            "{} cannot have the name {}. {advice}",
            form.path("parameters"),
            Value::from(name.as_str())
        )));
    }
    Ok(Names { parameters, ..Names::of(&["x", "y"]) })
}

pub fn read_constraints(form: &mut Form, names: &Names) -> Result<Vec<Constraint>> {
    let text = |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
    let texts: Vec<String> =
        form.field("constraints", "Constraints", "Conditions such as x + y <= 1, one on each line.").data(
            "string[]",
            "a list of at most 32 texts, such as [\"x + y <= 1\"]",
            Value::List(Vec::new()),
            |value| value.as_list().filter(|list| list.len() <= MOST_CONSTRAINTS)?.iter().map(text).collect(),
        )?;
    let parse = |text: &String| {
        Constraint::parse(text, names).map_err(|reason| {
            Error::refused(format!(
                "{} has {}, which {reason}",
                form.path("constraints"),
                Value::from(text.as_str())
            ))
        })
    };
    Ok(texts.iter().map(parse).collect::<Result<Vec<_>>>()?.concat())
}

impl Constraint {
    /// One for each relation, so that `0 <= x <= 1` gives two.
    fn parse(text: &str, names: &Names) -> std::result::Result<Vec<Self>, String> {
        let plain = RELATIONS
            .iter()
            .fold(text.to_owned(), |text, (written, sign)| text.replace(written, &sign.to_string()));
        let (sides, signs) = (
            Vec::from_iter(plain.split(['<', '>', '=']).map(str::trim)),
            Vec::from_iter(plain.matches(['<', '>', '='])),
        );
        if signs.is_empty() {
            return Err("needs <=, >= or =".into());
        }
        let parse =
            |text: &str| Formula::parse_with(text, names).map_err(|mistake: Mistake| mistake.describe(text));
        sides.iter().try_for_each(|side| parse(side).map(drop))?;
        let relation = |(pair, sign): (&[&str], &str)| {
            let (less, more) = if sign == ">" { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
            let (g, is_equality) = (parse(&format!("({less}) - ({more})"))?, sign == "=");
            if is_equality && g.degree() > 1.0 {
                return Err("is a curved equality, and no method here keeps to one. Use <= or >=".into());
            }
            Ok(Self {
                g,
                is_equality,
                text: format!("{} {} {}", pair[0], sign.replace('<', "≤").replace('>', "≥"), pair[1]),
            })
        };
        sides.windows(2).zip(signs).map(relation).collect()
    }

    /// The constraints that say the same as a set, in one or two variables.
    pub fn of_set(set: &Set, dimension: usize) -> Vec<Self> {
        let variables = &["x", "y"][..dimension];
        let texts: Vec<String> = match set {
            Set::Box(bounds) => (variables.iter().zip(bounds))
                .flat_map(|(name, &[low, high])| {
                    if low == high {
                        vec![(name, "=", low)]
                    } else {
                        vec![(name, ">=", low), (name, "<=", high)]
                    }
                })
                .filter(|(.., bound)| bound.is_finite())
                .map(|(name, sign, bound)| format!("{name} {sign} {}", Value::from(bound)))
                .collect(),
            Set::Ball(radius) => vec![format!("{}² <= {}²", variables.join("² + "), Value::from(*radius))],
            Set::L1Ball(radius) => {
                (if dimension == 1 { &["x", "-x"][..] } else { &["x + y", "x - y", "-x + y", "-x - y"] })
                    .iter()
                    .map(|side| format!("{side} <= {}", Value::from(*radius)))
                    .collect()
            }
            Set::Simplex => variables
                .iter()
                .map(|name| format!("{name} >= 0"))
                .chain([format!("{} = 1", variables.join(" + "))])
                .collect(),
        };
        texts.iter().flat_map(|text| Self::parse(text, &Names::of(&["x", "y"]))).flatten().collect()
    }
}
