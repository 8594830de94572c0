//! What a worker holds: the rows of some files, or a finished report.

use std::cell::{OnceCell, RefCell};
use std::io::{self, Read};
use std::rc::Rc;

use itertools::Itertools;
use js_sys::{Array, Uint8Array};
use plumbline::Error;
use plumbline::export::apply::{self, Application};
use plumbline::export::share::{self, FileStamp, Snapshot, Source};
use plumbline::report::{Context, Session};
use plumbline::settings::Settings;
use plumbline::settings::reading::ENCODING;
use plumbline::table::{self, Failure, Found, Records};
use web_sys::File;

use super::protocol::{Content, Handle, Loaded, Pairs, Reply, Stage};
use super::rehearsal;
use super::slices::{self, Slices};

pub type Reader = fn(&str, &mut dyn Read, &Settings) -> Result<Vec<Found>, Failure>;

/// Enough of a file's start to tell its format.
const HEAD_BYTES: f64 = 1024.0;

/// Far more than a link can take, so that a huge file is refused without being read whole.
const PACKED_BYTES: f64 = (32 << 20) as f64;

pub enum Held {
    Rows(Box<Rows>),
    Snapshot(Rc<Snapshot>),
}

pub struct Rows {
    /// The files as last read, and the `encoding` that they were read in. `None` until one suits them.
    session: RefCell<Option<(Vec<String>, Session)>>,
    read: Reader,
    files: Vec<Handle>,
    /// A saved map that came with the files. It is applied to them, and there is no report.
    pub map: Option<String>,
    /// Hashing takes as long as reading, so it waits until something is shared.
    stamps: OnceCell<Vec<FileStamp>>,
    /// The latest snapshot and its settings: the Share dialog packs it again at every click.
    pub taken: RefCell<Option<(Pairs, Rc<Snapshot>)>>,
}

impl Held {
    pub fn load(content: Content, read: Reader, send: &dyn Fn(Reply)) -> Result<Self, Failure> {
        let mut files = match content {
            Content::Report(packed) => {
                return Ok(Self::Snapshot(Rc::new(share::open_report(&packed).map_err(Failure::Refused)?)));
            }
            Content::Data(packed) => {
                let (name, bytes) = share::open_data(&packed).map_err(Failure::Refused)?;
                vec![file(&name, &bytes)]
            }
            Content::Rehearsal => vec![file("rehearsal.csv", rehearsal::csv().as_bytes())],
            Content::Files(files) => files,
        };
        if let Some(snapshot) = saved_report(&files).map_err(Failure::Refused)? {
            return Ok(Self::Snapshot(Rc::new(snapshot)));
        }
        let map = take_saved_map(&mut files)?;
        if map.is_some() && !crate::APPLIES_MAPS {
            return Err(Failure::NeedsHeavyReader);
        }
        for Handle(file) in &files {
            table::check_size(&start(file, HEAD_BYTES)?, file.size() as u64)?;
        }
        let session = match session(&files, read, &Settings::default(), send) {
            // The page can put a question only about a file that is open.
            Err(Failure::Refused(question)) if !question.choices().is_empty() => None,
            session => Some((Vec::new(), session?)),
        };
        Ok(Self::Rows(Box::new(Rows {
            session: session.into(),
            read,
            files,
            map,
            stamps: OnceCell::new(),
            taken: RefCell::default(),
        })))
    }

    pub fn describe(&self, fingerprint: String) -> Loaded {
        match self {
            Self::Rows(rows) => Loaded {
                name: rows.files.iter().map(|file| file.0.name()).join(", "),
                snapshot_minimum: None,
                has_map: rows.map.is_some(),
                fingerprint,
            },
            Self::Snapshot(snapshot) => Loaded {
                name: snapshot.files.iter().map(|file| &file.name).join(", "),
                snapshot_minimum: Some(snapshot.minimum),
                has_map: false,
                fingerprint,
            },
        }
    }

    pub fn rows(&self) -> Result<&Rows, Error> {
        match self {
            Self::Rows(rows) => Ok(rows),
            Self::Snapshot(_) => Err(Error::new("A snapshot holds no rows. Open the original file first.")),
        }
    }
}

impl Rows {
    pub fn context(&self, settings: &Pairs, send: &dyn Fn(Reply)) -> Result<Context, Error> {
        if self.map.is_some() {
            return Err(Error::new(
                "These rows came with a saved map. For a report, open them on their own.",
            ));
        }
        let settings = Settings::from_pairs(settings.iter().cloned())?;
        self.with_session(&settings, send, |session| session.context(&settings))?
    }

    /// `None` unless a saved map came with the files.
    pub fn application(&self, settings: &Pairs, send: &dyn Fn(Reply)) -> Result<Option<Application>, Error> {
        let (true, Some(map)) = (crate::APPLIES_MAPS, &self.map) else { return Ok(None) };
        let settings = Settings::from_pairs(settings.iter().cloned())?;
        let table = self.with_session(&settings, send, |session| session.table(&settings))??;
        Application::new(map, table, &settings).map(Some)
    }

    /// The files' cells as they were written.
    pub fn originals(&self, settings: &Pairs, send: &dyn Fn(Reply)) -> Result<Vec<Option<Records>>, Error> {
        let settings = Settings::from_pairs(settings.iter().cloned())?;
        stream(&self.files, "Reading", send, &|file, bytes| table::records(&file.name(), bytes, &settings))
    }

    /// Reads the files again first, if the encoding has changed.
    pub fn with_session<T>(
        &self,
        settings: &Settings,
        send: &dyn Fn(Reply),
        work: impl FnOnce(&mut Session) -> T,
    ) -> Result<T, Error> {
        let (mut held, encoding) = (self.session.borrow_mut(), settings.raw(ENCODING.name));
        if let Some((_, session)) = held.as_mut().filter(|(then, _)| then == encoding) {
            return Ok(work(session));
        }
        let session = session(&self.files, self.read, settings, send).map_err(|failure| match failure {
            Failure::Refused(error) => error,
            Failure::NeedsHeavyReader => Error::new("In that encoding, the file is not a table."),
        })?;
        Ok(work(&mut held.insert((encoding.to_vec(), session)).1))
    }

    pub fn stamps(&self, send: &dyn Fn(Reply)) -> Result<Vec<FileStamp>, Error> {
        if let Some(stamps) = self.stamps.get() {
            return Ok(stamps.clone());
        }
        let stamps = stamps(&self.files, send)?;
        Ok(self.stamps.get_or_init(|| stamps).clone())
    }

    pub fn pack(&self) -> Result<Source, Error> {
        let [Handle(file)] = &self.files[..] else {
            return Err(Error::new("A link can hold one file, and this report is made from several."));
        };
        if file.size() > PACKED_BYTES {
            return Err(Error::new("This file is far too large for a link. Share a snapshot instead."));
        }
        Source::data(&file.name(), &start(file, PACKED_BYTES)?)
    }
}

pub fn file(name: &str, bytes: &[u8]) -> Handle {
    let parts = Array::of1(&Uint8Array::from(bytes));
    Handle(File::new_with_u8_array_sequence(&parts, name).expect("any bytes make a file"))
}

pub fn stamps(files: &[Handle], send: &dyn Fn(Reply)) -> Result<Vec<FileStamp>, Error> {
    stream(files, "Fingerprinting", send, &|file, bytes| {
        FileStamp::of(&file.name(), bytes).map_err(|cause| unreadable(file, &cause))
    })
}

fn session(
    files: &[Handle],
    read: Reader,
    settings: &Settings,
    send: &dyn Fn(Reply),
) -> Result<Session, Failure> {
    let found = stream(files, "Reading", send, &|file, bytes| match read(&file.name(), bytes, settings) {
        Err(Failure::Refused(error)) if files.len() > 1 => Err(Failure::Refused(error.about(&file.name()))),
        found => found,
    })?;
    Ok(Session::new(found.concat())?)
}

/// Passes each file's bytes to `consume`, and reports progress through them all.
fn stream<T, E>(
    files: &[Handle],
    verb: &str,
    send: &dyn Fn(Reply),
    consume: &dyn Fn(&File, &mut Slices) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    let size = |files: &[Handle]| files.iter().map(|file| file.0.size()).sum::<f64>();
    let results = files.iter().enumerate().map(|(index, Handle(file))| {
        let on_progress = |bytes| {
            let done = Some((size(&files[..index]) + bytes) / size(files)).filter(|&done| done > 0.0);
            send(Reply::Stage(Stage { done, ..Stage::new(format!("{verb} {}", file.name())) }));
        };
        consume(file, &mut Slices::new(file, &on_progress))
    });
    results.collect()
}

fn saved_report(files: &[Handle]) -> Result<Option<Snapshot>, Error> {
    match files {
        [Handle(file)] if share::is_report_json(&start(file, HEAD_BYTES)?) => {
            let enough_to_refuse = file.size().min(share::LARGEST_JSON as f64 + 1.0);
            share::from_json(&String::from_utf8_lossy(&start(file, enough_to_refuse)?)).map(Some)
        }
        _ => Ok(None),
    }
}

fn take_saved_map(files: &mut Vec<Handle>) -> Result<Option<String>, Error> {
    let (mut maps, mut others) = (Vec::new(), Vec::new());
    for Handle(file) in files.drain(..) {
        match file.size() <= apply::LARGEST_MAP as f64 && apply::is_saved_map(&start(&file, HEAD_BYTES)?) {
            true => maps.push(String::from_utf8_lossy(&start(&file, file.size())?).into_owned()),
            false => others.push(Handle(file)),
        }
    }
    if maps.len() > 1 || !maps.is_empty() && others.is_empty() {
        return Err(Error::new(
            "To apply a saved map, open it together with the predictions: one map, and their file.",
        ));
    }
    *files = others;
    Ok(maps.pop())
}

fn start(file: &File, length: f64) -> Result<Vec<u8>, Error> {
    slices::bytes(file, 0.0, length).map(|bytes| bytes.to_vec()).map_err(|cause| unreadable(file, &cause))
}

pub fn unreadable(file: &File, cause: &io::Error) -> Error {
    Error::new(format!("“{}” could not be read: {cause}.", file.name()))
}
