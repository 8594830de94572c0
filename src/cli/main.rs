//! The `plumbline` program: the page's report, for scripts and scheduled jobs.

mod flags;
mod folder;
mod lab;
mod messages;
mod samples;

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use flags::{Flags, Output, ReportFormat};
use plumbline::export::Made;
use plumbline::export::apply::Application;
use plumbline::export::share::{self, FileStamp, Snapshot, Stamping};
use plumbline::report::monitoring::latest_alert;
use plumbline::report::{Context, Session};
use plumbline::settings::Settings;
use plumbline::table::{self, Found};
use plumbline::view::Finding;
use plumbline::{Error, export, view};

const GATE_FAILED: u8 = 1;
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let refuse = |error: Error, given: &Settings| {
        eprintln!("{}", messages::refusal(&error, given));
        ExitCode::from(UNUSABLE)
    };
    if let Some(name) = lab::named() {
        let printed = lab::run(&name).and_then(|text| to_stdout(text.as_bytes()));
        return printed.map_or_else(|error| refuse(error, &Settings::default()), |()| ExitCode::SUCCESS);
    }
    match Flags::parse() {
        Ok(flags) => run(&flags).unwrap_or_else(|error| refuse(error, &flags.settings)),
        Err(error) => refuse(error, &Settings::default()),
    }
}

/// One of the user's files.
struct Input {
    stamp: FileStamp,
    found: Vec<Found>,
    title: String,
    /// Kept only to give its rows back, since a pipe cannot be read again.
    bytes: Vec<u8>,
}

fn run(flags: &Flags) -> Result<ExitCode, Error> {
    if flags.is_workbook && !flags.prints_rows() {
        return Err(Error::new("--xlsx needs --apply, or an --export of rows."));
    }
    let (mut inputs, mut found) = (Vec::new(), Vec::new());
    if let Some((name, bytes)) = flags.sample.as_deref().and_then(samples::file) {
        let mut input = take_in(Path::new(name), (bytes, bytes.len() as u64), name, false, flags)?;
        found.append(&mut input.found);
        inputs.push(input);
    }
    for path in &flags.files {
        if path.is_dir() {
            let (own, log) = folder::read(path, flags)?;
            inputs.extend(own);
            found.push(log);
            continue;
        }
        // Files of one name in several folders, such as val/scores.csv and test/scores.csv, are told apart by those.
        let has_namesake =
            flags.files.iter().any(|other| other != path && other.file_name() == path.file_name());
        let title = path.file_name().filter(|_| !has_namesake).unwrap_or(path.as_os_str());
        let mut input = read(path, &title.to_string_lossy(), flags.files.len() > 1, flags)?;
        found.append(&mut input.found);
        inputs.push(input);
    }
    let mut session = Session::new(found)?;
    if let Some(map) = &flags.apply {
        return apply(map, &session, &inputs, flags).map(|()| ExitCode::SUCCESS);
    }
    let cx = session.context(&flags.settings)?;
    tell(&view::summary(&cx).notices, flags);
    let alert = match flags.gate {
        Some(gate) => latest_alert(&cx)?.filter(|alert| *alert >= gate),
        None => None,
    };
    match &flags.output {
        Output::Export(name) if name == "prometheus" => {
            let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as f64;
            let text = export::download(&cx, name)?.text + &export::monitoring::heartbeat(&cx, now);
            print(text.as_bytes(), flags)?;
        }
        Output::Export(name) => write(export::make(&cx, name)?, &inputs, flags)?,
        Output::Report(layout) => print(render(&cx, layout, &inputs, flags)?.as_bytes(), flags)?,
    }
    Ok(alert.map_or(ExitCode::SUCCESS, |alert| {
        eprintln!("gate failed: a {} alert is up.", alert.as_ref());
        ExitCode::from(GATE_FAILED)
    }))
}

fn apply(path: &Path, session: &Session, inputs: &[Input], flags: &Flags) -> Result<(), Error> {
    let map = std::fs::read_to_string(path).map_err(|cause| unreadable(path, &cause))?;
    let application = Application::new(&map, session.table(&flags.settings)?, &flags.settings)?;
    if matches!(&flags.output, Output::Export(name) if name != application.export()) {
        return Err(Error::new(format!("This saved map gives only the export “{}”.", application.export())));
    }
    tell(&application.summary().notices, flags);
    write(application.rows(), inputs, flags)
}

fn tell(notices: &[Finding], flags: &Flags) {
    notices.iter().for_each(|notice| eprintln!("{}", messages::notice(notice, &flags.settings)));
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::new(format!("{} cannot be read: {cause}.", path.display()))
}

fn read(path: &Path, title: &str, is_one_of_many: bool, flags: &Flags) -> Result<Input, Error> {
    let unreadable = |cause| unreadable(path, &cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    take_in(path, (BufReader::new(file), size), title, is_one_of_many, flags)
}

/// Reads the file once, so that a pipe will do.
fn take_in(
    path: &Path,
    (mut file, size): (impl BufRead, u64),
    title: &str,
    is_one_of_many: bool,
    flags: &Flags,
) -> Result<Input, Error> {
    let unreadable = |cause| unreadable(path, &cause);
    let fits = table::check_size(file.fill_buf().map_err(unreadable)?, size);
    let mut bytes = Vec::new();
    if flags.prints_rows() && fits.is_ok() {
        file.read_to_end(&mut bytes).map_err(unreadable)?;
    }
    let mut file = Stamping::new(bytes.as_slice().chain(file));
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let found = fits.and_then(|()| table::read_any(title, &mut file, &flags.settings));
    let found =
        found.map_err(|error| if is_one_of_many { error.about(&path.to_string_lossy()) } else { error })?;
    Ok(Input { stamp: file.finish(&name).map_err(unreadable)?, found, title: title.into(), bytes })
}

fn write(made: Made, inputs: &[Input], flags: &Flags) -> Result<(), Error> {
    let records = |input: &Input| table::records(&input.title, input.bytes.as_slice(), &flags.settings);
    let originals = || inputs.iter().map(records).collect();
    let prepared = made.prepare(&originals, flags.is_workbook)?;
    let advice = if flags.is_workbook { "" } else { " For a workbook, add --xlsx." };
    prepared.remark.iter().for_each(|remark| eprintln!("note: {remark}{advice}"));
    print(&prepared.bytes()?, flags)
}

fn render(cx: &Context, layout: &ReportFormat, inputs: &[Input], flags: &Flags) -> Result<String, Error> {
    let (layout, cx): (fn(&Snapshot) -> String, _) = match layout {
        ReportFormat::Text => (share::text, cx.clone()),
        ReportFormat::Json => (share::json, cx.shared()?),
        ReportFormat::Html => (share::html, cx.shared()?),
    };
    Ok(layout(&Snapshot::take(&cx, inputs.iter().map(|input| input.stamp.clone()).collect(), &flags.tabs)))
}

fn print(bytes: &[u8], flags: &Flags) -> Result<(), Error> {
    if let Some(path) = &flags.destination {
        return replace(path, bytes)
            .map_err(|cause| Error::new(format!("{} cannot be written: {cause}.", path.display())));
    }
    to_stdout(bytes)
}

/// A reader that stops early, such as `head`, is no fault.
fn to_stdout(bytes: &[u8]) -> Result<(), Error> {
    match io::stdout().write_all(bytes) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("The report cannot be written: {cause}.")))
        }
        _ => Ok(()),
    }
}

/// By a rename, so that nobody reads half a file. A device, a pipe or a link is written through.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, bytes);
    }
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.tmp", std::process::id()));
    let written = std::fs::write(&draft, bytes).and_then(|()| std::fs::rename(&draft, path));
    written.inspect_err(|_| _ = std::fs::remove_file(&draft))
}
