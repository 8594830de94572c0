//! The mathematics of calibration.
