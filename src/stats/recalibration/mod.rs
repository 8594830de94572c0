//! The mathematics of recalibration.
