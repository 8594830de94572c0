//! The mathematics of uncertainty.
