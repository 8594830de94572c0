//! The `plumbline` program: the page's report, for scripts and scheduled jobs.

mod flags;
mod messages;

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use flags::{Flags, Output, ReportFormat};
use plumbline::export::share::{self, FileStamp, Snapshot, Stamping};
use plumbline::report::monitoring::latest_alert;
use plumbline::report::{Context, Session};
use plumbline::settings::Settings;
use plumbline::table::{self, Found};
use plumbline::{Error, export, view};

const GATE_FAILED: u8 = 1;
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let refuse = |error: Error, given: &Settings| {
        eprintln!("{}", messages::refusal(&error, given));
        ExitCode::from(UNUSABLE)
    };
    match Flags::parse() {
        Ok(flags) => run(&flags).unwrap_or_else(|error| refuse(error, &flags.settings)),
        Err(error) => refuse(error, &Settings::default()),
    }
}

fn run(flags: &Flags) -> Result<ExitCode, Error> {
    let files = flags.files.iter().map(|path| read(path, flags));
    let (stamps, found): (Vec<FileStamp>, Vec<Vec<Found>>) = files.collect::<Result<_, Error>>()?;
    let cx = Session::new(found.concat())?.context(&flags.settings)?;
    for notice in view::summary(&cx).notices {
        eprintln!("{}", messages::notice(&notice, &flags.settings));
    }
    let alert = match flags.gate {
        Some(gate) => latest_alert(&cx)?.filter(|alert| *alert >= gate),
        None => None,
    };
    print(&render(&cx, stamps, flags)?)?;
    Ok(alert.map_or(ExitCode::SUCCESS, |alert| {
        eprintln!("gate failed: the latest window has a {} alert.", alert.as_ref());
        ExitCode::from(GATE_FAILED)
    }))
}

/// Reads the file once, so that a pipe will do.
fn read(path: &Path, flags: &Flags) -> Result<(FileStamp, Vec<Found>), Error> {
    let unreadable = |cause| Error::new(format!("{} cannot be read: {cause}.", path.display()));
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let size = file.get_ref().metadata().map_err(unreadable)?.len();
    let fits = table::check_size(file.fill_buf().map_err(unreadable)?, size);
    let mut file = Stamping::new(file);
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    // Files of one name in several folders, such as val/scores.csv and test/scores.csv, are told apart by those.
    let has_namesake = flags.files.iter().any(|other| other != path && other.file_name() == path.file_name());
    let title = if has_namesake { path.to_string_lossy() } else { name.clone() };
    let found = fits.and_then(|()| table::read_any(&title, &mut file, &flags.settings));
    let found = found
        .map_err(|error| if flags.files.len() > 1 { error.about(&path.to_string_lossy()) } else { error })?;
    Ok((file.finish(&name).map_err(unreadable)?, found))
}

fn render(cx: &Context, stamps: Vec<FileStamp>, flags: &Flags) -> Result<String, Error> {
    let layout = match &flags.output {
        Output::Export(name) => return Ok(export::download(cx, name)?.text),
        Output::Report(ReportFormat::Text) => share::text,
        Output::Report(ReportFormat::Json) => share::json,
        Output::Report(ReportFormat::Html) => share::html,
    };
    Ok(layout(&Snapshot::take(cx, stamps, &flags.tabs)))
}

/// A reader that stops early, such as `head`, is no fault.
fn print(text: &str) -> Result<(), Error> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("The report cannot be written: {cause}.")))
        }
        _ => Ok(()),
    }
}
