//! Exports for monitoring.

mod metrics;

pub use metrics::heartbeat;

use serde_json::json;

use super::{Export, Make, fix};
use crate::Error;
use crate::report::Context;
use crate::report::monitoring::{recent_fix, require_log};
use crate::settings::monitoring::WATCH;

pub(super) const EXPORTS: &[Export] = &[
    Export {
        name: "prometheus",
        file_name: "plumbline.prom",
        help: "The alerts and the last full window's metrics, for the node exporter's textfile collector",
        make: Make::Text(metrics::metrics),
    },
    Export {
        name: "alert-rules",
        file_name: "plumbline-rules.yml",
        help: "Prometheus alert rules for those metrics, and for a job that has stopped",
        make: Make::Text(|_| Ok(include_str!("rules.yml").into())),
    },
    Export {
        name: "recent-map",
        file_name: "recent-map.json",
        help: "The refit that did best in its trial, fitted on the recent rows",
        make: Make::Text(recent_map),
    },
];

/// The `group` label of the monitored rows. Every other group's has an equals sign, so none can be "all".
fn monitored_group(cx: &Context) -> String {
    cx.get(&WATCH).map_or("all".into(), |(column, value)| format!("{column}={value}"))
}

fn recent_map(cx: &Context) -> Result<String, Error> {
    require_log(cx)?;
    let (method, fitted) = recent_fix(cx)
        .map_err(|reason| Error::new(format!("No map can be fitted on the recent rows: {reason}.")))?;
    let mut map = fix::to_json(cx, method, &fitted);
    if let Some((column, value)) = cx.get(&WATCH) {
        map["fitted_for"] = json!({ "column": column, "value": value });
    }
    Ok(format!("{map:#}\n"))
}
