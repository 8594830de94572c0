//! The mathematics of monitoring.

mod adaptive;
mod alerts;
mod calendar;
mod changes;
mod cycles;
mod drift;
mod estimated;
mod marginal;
mod standing;

pub use adaptive::{Aci, OnlineThreshold, Tracker};
pub use alerts::{AlertRules, Coverage, Severity, rows_to_show};
pub use calendar::{Span, WindowSize};
pub use changes::{Change, Series, Total, changes};
pub use cycles::Cycle;
pub use drift::{Line, Mix, SHARE_IF_STUCK, Shares, change, change_p};
pub use estimated::Performance;
pub use marginal::Featureless;
pub use standing::{Alert, Fault, standing};
