//! The `plumbline` program: the page's report, for scripts and scheduled jobs.

mod flags;
mod messages;

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use flags::{Flags, Output};
use plumbline::report::{Context, Session};
use plumbline::{Error, export, table, view};

const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    Flags::parse().and_then(|flags| run(&flags)).unwrap_or_else(|error| {
        eprintln!("{}", messages::refusal(&error));
        ExitCode::from(UNUSABLE)
    })
}

fn run(flags: &Flags) -> Result<ExitCode, Error> {
    let tables = flags.files.iter().map(|path| Ok((file_name(path), read(path, flags.files.len())?)));
    let cx = Session::new(tables.collect::<Result<_, Error>>()?)?.context(&flags.settings)?;
    for notice in view::summary(&cx).notices {
        eprintln!("{}", messages::notice(&notice));
    }
    print(&render(&cx, flags)?)?;
    Ok(ExitCode::SUCCESS)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|cause| Error::new(format!("{} cannot be opened: {cause}.", path.display())))
}

fn read(path: &Path, files: usize) -> Result<table::Table, Error> {
    table::read_any(open(path)?).map_err(|error| match files {
        1 => error,
        _ => Error::new(format!("{}: {error}", path.display())).with_choices(error.choices().to_vec()),
    })
}

fn render(cx: &Context, flags: &Flags) -> Result<String, Error> {
    match &flags.output {
        Output::Export(name) => Ok(export::download(cx, name)?.text),
        Output::Report(_) => Ok(format!("{:#?}", flags.tabs)),
    }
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
