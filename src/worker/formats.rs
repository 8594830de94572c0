//! The worker again, with the readers that are too heavy for the page's first download.

mod delivery;
mod files;
mod fingerprint;
mod held;
mod port;
mod protocol;
mod rehearsal;
mod service;
mod slices;
mod unwritten;
mod wire;

use plumbline::table::{self, Failure};

const APPLIES_MAPS: bool = true;

fn main() {
    let service = service::Service::new(|name, source, settings| {
        table::read_any(name, source, settings).map_err(Failure::Refused)
    });
    port::listen(service, service::Service::answer);
}
