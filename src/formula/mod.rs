//! Formulas in x and y, as people write them on paper, in TeX or in code, with exact first and second derivatives.
//!
//! | Part | May be written as |
//! |---|---|
//! | A heading, if any | `f(x) =`, `f(x, y) =`, `z =`. An equation such as `xy = 1` is refused. |
//! | Products and powers | `2*x`, `2·x`, `2x`, `x(1 + y)`, `x^2`, `x**2`, `x²`, `pow(x, 2)` |
//! | Constants | `1.5e-3`, `e`, `pi`, `π`, `30°`, `2½` |
//! | Calls | In any case and with any brackets, as in `Sin[x]`, or with none, as in `sin 2πxy` and `sin²x` |
//! | TeX | `\frac`, `\sqrt`, `\left`, `\right`, `\cdot`, `\times`, `\log_2`, `\operatorname`, `\mathrm`, `^\circ`, `$` |
//! | Code | `np.`, `numpy.`, `jnp.`, `math.` or `torch.` before a name, and `.*`, `./` and `.^` |
//!
//! An argument with no brackets ends at a sign, a function, or a space before a bracket or `e`. At a kink, such as
//! that of `abs`, the slope is that of one side, or 0.
//!
//! ```
//! use descent_lab::formula::Formula;
//!
//! let formula = Formula::parse("f(x, y) = x² + 3xy").unwrap();
//! let at = formula.derivatives([2.0, 1.0]);
//! assert_eq!((at.value, at.gradient, at.hessian), (10.0, [7.0, 6.0], [[2.0, 3.0], [3.0, 0.0]]));
//! assert_eq!(Formula::parse("x + (y").unwrap_err().place, 6);
//! ```

mod calls;
mod expression;
mod functions;
mod heading;
mod jet;
mod mistake;
mod names;
mod parser;
mod tokens;

pub use expression::Formula;
pub use jet::Jet;
pub use mistake::Mistake;
pub use names::Names;
pub use parser::LONGEST_FORMULA;
