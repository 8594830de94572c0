//! Lists, maps and objects as columns, whether they come from JSON, Parquet or the text of a cell.
//!
//! Values are first collected by their places. What a list means is decided at the end, from all its rows.

mod flatten;
mod labelled;
pub mod literal;
mod sparse;
mod tree;
mod value;

pub use flatten::{Branch, flatten};
#[cfg(feature = "formats")]
pub use tree::Step;
pub use tree::{Tree, make_room};
pub use value::Value;

/// Begins the note for rows that `Tree::push` takes only in part.
pub const REPEATED_KEY: &str = "Kept the first value of a key that a record repeats";
