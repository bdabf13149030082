//! Formulas in x and y, as people write them on paper, in TeX or in code, with exact first and second derivatives.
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
