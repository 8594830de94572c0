//! The mathematics of monitoring.
