//! The mathematics of monitoring.

mod adaptive;
mod alerts;
mod calendar;
mod drift;
mod marginal;

pub use adaptive::{Aci, OnlineThreshold, Tracker};
pub use alerts::{AlertRules, Coverage, Severity};
pub use calendar::{Span, WindowSize};
pub use drift::{Line, Mix, change_p};
pub use marginal::Featureless;
