//! A column as subgroups.

/// Every case in exactly one group. Each group has at least one case, though perhaps none with an outcome.
pub struct Grouping {
    pub column: String,
    /// In natural order, with `(missing)` last. Ranges of a cut column read "25 to 40".
    pub names: Vec<String>,
    /// By case, an index into `names`.
    pub codes: Vec<u32>,
    /// For a numeric column that was cut: group k holds values in (`cuts[k − 1]`, `cuts[k]`].
    pub cuts: Option<Vec<f64>>,
}
