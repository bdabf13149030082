//! Tests of the crate through its public names. The API tests hold it to the files of other programs.

mod fuzz;
mod large;
mod points;
