//! Links and report files. Both store views, so they keep opening however the statistics change.

mod address;
mod advice;
mod chart_table;
mod columnar;
mod html;
mod link;
mod rounding;
mod small_cells;
mod snapshot;
mod stamp;
mod stored;
mod terminal;
mod withhold;
mod withhold_chart;

pub use address::{Address, Source, iframe};
pub use advice::{reveals, warnings};
pub use chart_table::chart_table;
pub use html::html;
pub use link::{Sharing, open_data, open_report};
pub use snapshot::{Draft, Snapshot, TabView};
pub use stamp::{FileStamp, Stamping};
pub use stored::{LARGEST_JSON, from_json, is_report_json, json};
pub use terminal::text;
