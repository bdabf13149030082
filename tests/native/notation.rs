//! How formulas are read: against SymPy's printers, against generated trees, and against what a textbook means.

use crate::support::{Json, assert_close, assert_says};
use descent_lab::formula::Formula;
use descent_lab::random::{Generator, Purpose, generator};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::f64::consts::{E, PI};

const POINT: [f64; 2] = [1.3, 0.7];

/// The text must have this value, and so must the TeX in which the page shows what was understood.
#[track_caller]
fn assert_reads(text: &str, expected: f64) {
    let parse =
        |text: &str| Formula::parse(text).unwrap_or_else(|mistake| panic!("{}", mistake.describe(text)));
    let formula = parse(text);
    assert_close(&[formula.value(POINT)], &[expected], 1e-9, text);
    if formula.tex.len() <= descent_lab::formula::LONGEST_FORMULA {
        assert_close(&[parse(&formula.tex).value(POINT)], &[expected], 1e-9, &formula.tex);
    }
}

#[test]
fn what_sympy_prints_as_text_tex_and_code_has_sympy_s_value() {
    let file: Json = serde_json::from_str(include_str!("../fixtures/printed-formulas.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        for text in case["texts"].as_array().unwrap() {
            assert_reads(text.as_str().unwrap(), case["value"].as_f64().unwrap());
        }
    }
}

#[test]
fn textbook_notation_is_read_as_on_paper() {
    let [x, y] = POINT;
    for (text, expected) in [
        ("cos x e^(-y)", x.cos() * (-y).exp()),
        ("cos 2π(x + y/3)", (2.0 * PI * (x + y / 3.0)).cos()),
        ("sin 2πxy cos y", (2.0 * PI * x * y).sin() * y.cos()),
        ("cos x (1 - sin y)", x.cos() * (1.0 - y.sin())),
        ("sin x / x + ln x/(1 + y)", x.sin() / x + x.ln() / (1.0 + y)),
        ("sin x^2 + sin 30° x", (x * x).sin() + 0.5 * x),
        ("Sin[x]^2 + sin{x}^2", 2.0 * x.sin().powi(2)),
        ("Exp[-x^2] y", (-x * x).exp() * y),
        ("x/2y", x / 2.0 * y),
        ("ln|x|y", x.ln() * y),
        ("1e−3x^2", 1e-3 * x * x),
        ("log3(x) + log_5 y + log₂x + log10(x)", x.log(3.0) + y.log(5.0) + x.log2() + x.log10()),
        ("np.exp2(x) + exp2x + np.log1p(y)", x.exp2() + (2.0 * x).exp() + (1.0 + y).ln()),
        ("2½x + ⅓y", 2.5 * x + y / 3.0),
        ("xe^x(y - 1) + π^2x", x * x.exp() * (y - 1.0) + PI * PI * x),
        ("∛(y - x) + √2(x + y)", (y - x).cbrt() + 2_f64.sqrt() * (x + y)),
        ("𝑥² − 𝜋𝑦", x * x - PI * y),
        (r"\frac{x^2}{2}", x * x / 2.0),
        (r"$f\left(x, y\right) = \frac12 x^{2} + \dfrac{1}{2}\,y$.", 0.5 * (x * x + y)),
        (r"\[ \sqrt[3]{x} \sqrt[4]{y} \sqrt2x \]", x.cbrt() * y.powf(0.25) * 2_f64.sqrt() * x),
        (
            r"\sin^{2} x + \cos 2\pi y + \sin\frac{\pi}{2}x",
            x.sin().powi(2) + (2.0 * PI * y).cos() + (PI * x / 2.0).sin(),
        ),
        (r"\mathrm{e}^{-x} \cdot \log_{10} y \times \operatorname{relu}(x)", (-x).exp() * y.log10() * x),
        (
            r"\max\{x, y\} + \left| y - \lvert x \rvert \right| + \Bigl( 90^\circ \Bigr)",
            2.0 * x - y + PI / 2.0,
        ),
        (
            r"-20\exp\left[-0.2\sqrt{0.5\left(x^2\right)}\right] + e",
            E - 20.0 * (-0.2 * x * 0.5_f64.sqrt()).exp(),
        ),
    ] {
        assert_reads(text, expected);
    }
}

#[test]
fn what_has_two_readings_is_refused_at_its_place() {
    // The triangle marks the place.
    for marked in [
        "e^2▸x",
        "e^-x▸y",
        "e^-0.5▸(x + y)",
        "x^1▸/2",
        "sin x▸/2",
        "sin 1▸/x",
        "sin 2▸*x",
        "sin x ▸y",
        "ln x▸(1 - x)",
        "ln x▸e^x",
        "ln 2 ▸x",
        "√2▸x",
        "ln (x + 1)▸^2",
        r"\sin{x}▸^2",
        r"2▸\frac{1}{2}",
        "▸sin2(x)",
        "▸log2x",
        "▸log3 x",
        "▸atan2(y, x)",
    ] {
        let mistake = Formula::parse(&marked.replace('▸', "")).expect_err(marked);
        assert_says(&mistake.reason, &["two ways"]);
        assert_eq!(Some(mistake.place), marked.chars().position(|c| c == '▸'), "{marked}");
    }
    for (text, words) in [
        ("sine(x)", "“sine” is not known"),
        ("np.sinc(x)", "“sinc” is not known"),
        ("np.eye(x)", "“eye” is not known"),
        (r"\sum x", r"“\sum” is not known"),
        (r"\sqrt[5]{x}", "as a power"),
        ("x_1 + x_2", "subscript"),
        ("sin⁻¹x", "arcsin"),
        ("xy = 1", "before “=”"),
        ("sin(x) = y", "before “=”"),
        ("y = x + y^2", "before “=”"),
    ] {
        assert_says(&Formula::parse(text).expect_err(text).reason, &[words]);
    }
}

/// How tightly a printed formula holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Sum,
    Product,
    Power,
    Atom,
}

/// A formula whose value was worked out as it was built, with no parser.
struct Printed {
    text: String,
    value: f64,
    level: Level,
}

impl Printed {
    /// Its text, in brackets of any kind if it is looser than `level`.
    fn within(&self, level: Level, random: &mut Generator) -> String {
        let [open, close] = [["(", ")"], ["[", "]"], [r"\left(", r"\right)"]].choose(random).unwrap();
        if self.level >= level { self.text.clone() } else { format!("{open}{}{close}", self.text) }
    }

    /// A random tree, with each operation in a random style.
    fn grow(depth: u32, random: &mut Generator) -> Self {
        use Level::{Atom, Power, Product, Sum};
        if depth == 0 {
            let [x, y] = POINT;
            let leaves =
                [("x", x), ("y", y), ("x", x), ("y", y), ("2", 2.0), ("0.5", 0.5), ("π", PI), ("25e−1", 2.5)];
            let &(text, value) = leaves.choose(random).unwrap();
            return Self { text: text.into(), value, level: Atom };
        }
        let (a, b) = (Self::grow(depth - 1, random), Self::grow(random.random_range(0..depth), random));
        let (u, v, whole_a, whole_b) = (a.value, b.value, &a.text, &b.text);
        let [product_a, power_a, atom_a] = [Product, Power, Atom].map(|level| a.within(level, random));
        let [product_b, power_b, atom_b] = [Product, Power, Atom].map(|level| b.within(level, random));
        let functions = [
            ("sin", f64::sin as fn(f64) -> f64),
            ("cos", f64::cos),
            ("tanh", f64::tanh),
            ("arctan", f64::atan),
        ];
        let &(name, function) = functions.choose(random).unwrap();
        let styles = [
            (format!("{whole_a} + {whole_b}"), u + v, Sum),
            (format!("{whole_a}−{product_b}"), u - v, Sum),
            (format!("-{product_a}"), -u, Sum),
            (format!("{product_a}*{power_b}"), u * v, Product),
            (format!(r"{product_a} \cdot {power_b}"), u * v, Product),
            (format!("{power_a} {power_b}"), u * v, Product),
            (format!("{power_a}({whole_b})"), u * v, Product),
            (format!("{product_a}/{power_b}"), u / v, Product),
            (format!(r"\frac{{{whole_a}}}{{{whole_b}}}"), u / v, Power),
            (format!("{atom_a}²"), u * u, Power),
            (format!("{atom_a}**3"), u * u * u, Power),
            (format!("{atom_a}^{{-2}}"), 1.0 / (u * u), Power),
            (format!("e^{atom_b}"), v.exp(), Power),
            (format!(r"\sqrt{{{whole_a}}}"), u.sqrt(), Atom),
            (format!(r"\left|{whole_a}\right|"), u.abs(), Atom),
            (format!("{name}({whole_a})"), function(u), Atom),
            (format!("np.{name}({whole_a})"), function(u), Atom),
            (format!("{}[{whole_a}]", name.to_uppercase()), function(u), Atom),
            (format!(r"\{name}^2({whole_a})"), function(u).powi(2), Power),
            (format!("{name} 2x"), function(2.0 * POINT[0]), Product),
            (format!("{name} 2π({whole_a})"), function(2.0 * PI * u), Product),
            (format!("max({whole_a}, {whole_b})"), u.max(v), Atom),
        ];
        let is_usable = |(_, value, _): &&(String, f64, Level)| (1e-3..1e3).contains(&value.abs());
        let (text, value, level) = Vec::from_iter(styles.iter().filter(is_usable))
            .choose(random)
            .map(|&style| style.clone())
            .unwrap();
        Self { text, value, level }
    }
}

#[test]
fn a_generated_formula_in_mixed_styles_is_read_right_or_refused() {
    const COUNT: u64 = 4000;
    let mut refused = 0;
    for seed in 0..COUNT {
        let Printed { text, value, .. } =
            Printed::grow(1 + seed as u32 % 3, &mut generator(seed, Purpose::Rule, 0));
        match Formula::parse(&text) {
            Ok(_) => assert_reads(&text, value),
            // Parts that are put side by side can be ambiguous, as in "sin 2x/2" and "x 2".
            Err(mistake) => {
                assert!(
                    ["two ways", "cannot follow"].iter().any(|words| mistake.reason.contains(words)),
                    "{}",
                    mistake.describe(&text)
                );
                refused += 1;
            }
        }
    }
    assert!(refused < COUNT / 8, "{refused} were refused");
}

#[test]
fn no_soup_of_signs_panics_and_what_is_accepted_is_shown_as_it_was_read() {
    let pieces: Vec<_> = r"x y 2 12 .5 e π + - * / ^ _ ² ₂ ½ ( ) { } [ ] | , = ° √ sin log exp max np. \ \frac \sqrt \left \right| \left| \mathrm{ $"
        .split(' ')
        .chain([" "])
        .collect();
    let mut accepted = 0;
    for seed in 0..60_000 {
        let random = &mut generator(seed, Purpose::Rule, 1);
        let text: String = (0..random.random_range(1..8)).map(|_| *pieces.choose(random).unwrap()).collect();
        match Formula::parse(&text).map(|formula| formula.value(POINT)) {
            Ok(value) if value.is_finite() => {
                assert_reads(&text, value);
                accepted += 1;
            }
            Ok(_) => {}
            Err(mistake) => assert!(mistake.place <= text.chars().count(), "{text}"),
        }
    }
    assert!(accepted > 2000, "{accepted}");
}
