//! Plumbline checks whether a model's probabilities can be trusted.

mod error;

#[doc(hidden)]
pub mod chart;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod predictions;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod stats;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod view;

#[doc(hidden)]
pub use error::Choice;
pub use error::Error;
