//! What to tell someone who is about to send a link.

use std::net::IpAddr;

use super::Snapshot;
use crate::chart::Format;
use crate::view::words;

const MAIL_LIMIT: usize = 2_000;
const CHAT_LIMIT: usize = 4_000;

/// What anyone with the link can read, given the result of [`Snapshot::for_link`].
pub fn reveals(snapshot: &Snapshot) -> Vec<String> {
    let tabs: Vec<&str> = snapshot.tabs.iter().map(|view| view.tab.title()).collect();
    vec![
        format!("The findings, figures, tables and charts of {}.", words::listed(&tabs)),
        "The file’s name, checksum and number of rows, your settings and filters, and the names of columns, \
         classes and groups."
            .into(),
        match snapshot.minimum {
            0 | 1 => {
                "Every group and bin, however small. One that holds a single row gives that row away.".into()
            }
            minimum => format!(
                "No rows, and no group or bin of fewer than {}. Where a total would give one away, the next smallest \
                 is left out too.",
                words::counted(minimum, "row")
            ),
        },
    ]
}

/// Why a link may not reach its reader.
pub fn warnings(url: &str) -> Vec<String> {
    let length = Format::Count.show(url.len() as f64);
    let too_long = match url.len() {
        0..=MAIL_LIMIT => None,
        count if count <= CHAT_LIMIT => {
            Some("some mail programs cut it off. If yours does, send the report file")
        }
        _ => Some("chat and mail may cut it off. Choose fewer sections, or send the report file"),
    };
    let local = "This address works only on your own computer or network, so others cannot open the link. \
        Set the public address of a copy of Plumbline.";
    let too_long = too_long.map(|advice| format!("At {length} characters, {advice}."));
    is_local(url).then(|| local.to_owned()).into_iter().chain(too_long).collect()
}

fn is_local(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = match rest.strip_prefix('[') {
        Some(rest) => rest.split(']').next(),
        None => rest.split([':', '/', '#', '?']).next(),
    };
    let host = host.unwrap_or_default().to_lowercase();
    match host.parse() {
        Ok(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_unspecified(),
        Ok(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        Err(_) => matches!(host.rsplit('.').next(), Some("" | "localhost" | "local")),
    }
}
