//! The mathematics of regression.
