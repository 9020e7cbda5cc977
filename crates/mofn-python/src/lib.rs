//! `mofn._native`: the part of the Python package that reaches the Rust crates.
//!
//! Tables come and go through Arrow. The estimators that people use are in `python/mofn`, and
//! `python/mofn/_native.pyi` has the types of what is here.

mod learn;
mod message;
mod model;
mod options;
mod validate;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        learn::{Learned, learn},
        model::Model,
        validate::{crossval, validated_report},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const DEFAULT_TABLE: &str = mofn_export::DEFAULT_TABLE;
}
