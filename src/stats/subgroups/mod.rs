//! The mathematics of subgroups.
