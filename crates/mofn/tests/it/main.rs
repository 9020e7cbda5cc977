//! Tests of the public API.

mod evaluation;
