//! Settings, declared once, and the error type of all the crates.
//!
//! Code that needs a setting asks a [`Form`] for it, and gives its key, words, range and default in
//! that one call. The form checks the value and records the declaration in a [`Sheet`]. Error
//! messages, the filled-in config, the page's controls and the TypeScript types all come from sheets.
//!
//! ```
//! use descent_lab_settings::{Form, Value};
//!
//! let given = Value::from_json(r#"{ "decay": 1.5 }"#)?;
//! let mut form = Form::new("racer", &given)?;
//! let refusal = form.field("decay", "Decay", "How long gradients are kept.").number(0.0..=1.0, 0.9);
//! assert_eq!(refusal.unwrap_err().to_string(), "racer.decay is 1.5, but must be a number from 0 to 1");
//! # Ok::<(), descent_lab_settings::Error>(())
//! ```

mod choice;
mod error;
mod field;
mod form;
mod sheet;
#[cfg(target_arch = "wasm32")]
mod thrown;
mod value;

pub use choice::{Choice, OptionalChoice};
pub use error::{Error, Result, SettingError};
pub use field::Field;
pub use form::Form;
pub use sheet::{Allowed, Alternative, Entry, MOST_LISTED, Sheet, Slider};
pub use value::Value;
