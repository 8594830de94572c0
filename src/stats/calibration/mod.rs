//! How far probabilities are from the rates that follow them, and how far chance alone would put them.

mod auc;
mod bin;
mod binned;
mod chance;
mod dependence;
mod edges;
mod forecasts;
mod line;
mod pooled;
pub mod regress;
mod saddlepoint;
mod scores;
mod ties;
mod verdict;

pub use auc::auc;
pub use bin::Bin;
pub use binned::{Binned, Noise};
pub use dependence::{Autocorrelation, autocorrelation};
pub use edges::{Binning, Bins, Edges};
pub use forecasts::Forecasts;
pub use line::{intercept, slope};
pub use pooled::{Pool, Pooled};
pub use scores::{LogLoss, accuracy, log_loss, softplus, spiegelhalter_z};
pub use ties::{Tie, ties};
pub use verdict::{Direction, Grade, Limits, Verdict};
