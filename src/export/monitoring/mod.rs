//! Exports for monitoring.

mod metrics;
mod rules;

use super::recalibration::map_json;
use super::{Export, Make};
use crate::Error;
use crate::report::Context;
use crate::report::monitoring::{latest_window, recent_fix};
use crate::settings::monitoring::WATCH;

pub(super) const EXPORTS: &[Export] = &[
    Export {
        name: "prometheus",
        file_name: "plumbline.prom",
        help: "The latest window's metrics, for the node exporter's textfile collector",
        make: Make::Text(metrics::metrics),
    },
    Export {
        name: "alert-rules",
        file_name: "plumbline-rules.yml",
        help: "Prometheus alert rules that match the Monitor tab's",
        make: Make::Text(rules::rules),
    },
    Export {
        name: "recent-map",
        file_name: "recent-map.json",
        help: "The recalibration that the diagnosis calls for, fitted on the recent rows",
        make: Make::Text(recent_map),
    },
];

/// The `group` label of the monitored rows. Every other group's has an equals sign, so none can be "all".
fn monitored_group(cx: &Context) -> String {
    cx.get(&WATCH).map_or("all".into(), |(column, value)| format!("{column}={value}"))
}

fn recent_map(cx: &Context) -> Result<String, Error> {
    latest_window(cx)?;
    let fitted = recent_fix(cx)
        .map_err(|reason| Error::new(format!("No map can be fitted on the recent rows: {reason}.")))?;
    Ok(format!("{:#}\n", map_json(cx, &fitted)))
}
