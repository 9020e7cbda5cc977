//! Tests of the public API.

mod generate;
mod language;
mod model_file;
