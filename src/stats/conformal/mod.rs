//! The mathematics of conformal.
