//! The worker: it owns the rows and answers the page's requests.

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

/// That code would add to the first download, so a saved map goes to the other worker.
const APPLIES_MAPS: bool = false;

fn main() {
    let service =
        service::Service::new(|name, source, settings| plumbline::table::read(name, source, settings));
    port::listen(service, service::Service::answer);
}
