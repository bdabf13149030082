//! What a problem adds to be shown on the page.
//!
//! A scene or a view is a plain struct that derives `Serialize`, and `Tsify` for its TypeScript type.
//! In JavaScript, a [`Picture`](crate::imaging::paint::Picture) in it arrives as an `ImageData`, and each
//! list type of this module as the typed array of its name.

use crate::race::{Problem, ProblemKind};
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// A problem that the page can draw. Enter it in the list in `catalogue.rs`.
///
/// Options that a lab does not read are ignored, so the page may send the same ones to every lab.
pub trait Lab: Problem {
    /// Its entry in the catalogue.
    const KIND: ProblemKind;
    /// What does not change during a run.
    type Scene: Serialize;
    /// What changes as the racers move.
    type View: Serialize;

    /// Draws the scene.
    fn scene(&self, options: &mut Form) -> Result<Self::Scene>;

    /// Draws the racers of `race`, whose problem this is.
    fn view(&self, race: &Race, options: &mut Form) -> Result<Self::View>;

    /// The further edits that keep the settings of `problem` consistent once those in `set` replace its own.
    /// Neither has been checked, and the user's own data may stand in them as an empty object.
    fn follow_edit(_problem: &Value, _set: &Value) -> Vec<Edit> {
        Vec::new()
    }
}

/// A new value for one setting of a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The setting.
    pub key: &'static str,
    /// Its value, or `None` to put it back to its default.
    pub value: Option<Value>,
}

impl Edit {
    /// Puts the `dependent` settings back to their defaults if `set` has any of the `causes`.
    pub fn reset(set: &Value, causes: &[&str], dependent: &[&'static str]) -> Vec<Self> {
        let is_caused = causes.iter().any(|cause| set.get(cause).is_some());
        dependent.iter().filter(|_| is_caused).map(|&key| Self { key, value: None }).collect()
    }
}

/// A long list of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(Serialize))]
pub struct Float64Array(pub Vec<f64>);

/// A long list of numbers in single precision.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(Serialize))]
pub struct Float32Array(pub Vec<f32>);

/// A long list of bytes.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(Serialize))]
pub struct Uint8Array(pub Vec<u8>);

#[cfg(not(target_arch = "wasm32"))]
impl Serialize for crate::imaging::paint::Picture {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut picture = out.serialize_struct("Picture", 3)?;
        picture.serialize_field("width", &self.width)?;
        picture.serialize_field("height", &self.height)?;
        picture.serialize_field("data", self.pixels.as_flattened())?;
        picture.end()
    }
}
