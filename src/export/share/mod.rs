//! Links and report files.
