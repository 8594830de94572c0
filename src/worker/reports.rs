//! The worker for all that needs no rows: it opens links and report files, and writes them, code and workbooks.

mod delivery;
mod files;
mod fingerprint;
mod port;
mod protocol;
mod report_service;
mod slices;
mod unwritten;
#[expect(dead_code, reason = "its jobs are too short to pause")]
mod wire;

use report_service::ReportService;

fn main() {
    port::listen(ReportService::default(), async |service: &ReportService, job, send| {
        service.answer(job, send)
    });
}
