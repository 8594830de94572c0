//! Zip archives: workbooks, NumPy's npz, or zipped files of any format.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{arrays, damaged, xlsx};
use crate::Error;
use crate::settings::Settings;
use crate::table::source::unreadable;
use crate::table::{Found, limits, no_rows};

/// A file named so is meant to be read, so a fault in it is not passed over.
const DATA_ENDINGS: [&str; 10] =
    [".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".pq", ".npy", ".npz", ".xlsx", ".gz"];

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The place and path of each file.
    pub entries: Vec<(usize, String)>,
}

pub fn read(file: &str, bytes: &[u8], settings: &Settings, is_zipped: bool) -> Result<Vec<Found>, Error> {
    let mut archive = Archive::open(bytes)?;
    let paths = || archive.entries.iter().map(|(_, path)| path.as_str());
    let has = |ending| paths().any(|path| path.ends_with(ending));
    if has("workbook.xml") {
        // calamine unpacks without a limit, and may stop before the checksum that would show damage.
        (0..archive.zip.len()).try_for_each(|index| archive.verify(index))?;
        return xlsx::read(file, bytes);
    }
    let advice = match () {
        _ if archive.entries.is_empty() => "It is empty.",
        _ if paths().all(|path| path.ends_with(".npy")) => {
            return Ok(vec![Found::new(file, arrays::read_many(&mut archive)?)]);
        }
        _ if (has("data.pkl") && has("version")) || paths().all(|path| path.ends_with(".pkl")) => {
            "It holds a pickle, which can run code and is never opened. Save the arrays with numpy.savez."
        }
        _ if has("content.xml") || has("[Content_Types].xml") => {
            "If it is a spreadsheet, save it as .xlsx or CSV."
        }
        _ if is_zipped => "It lies in another archive. Unpack that first.",
        _ => return read_files(&mut archive, settings),
    };
    Err(Error::new(format!("The file is a zip archive, but not of tables. {advice}")))
}

fn read_files(archive: &mut Archive, settings: &Settings) -> Result<Vec<Found>, Error> {
    let (mut found, mut cells) = (Vec::new(), 0);
    let is_zipped = archive.entries.len() > 1;
    for (index, path) in archive.entries.clone() {
        let read = super::read(&path, &mut archive.entry(index)?, settings, true);
        let is_data = !is_zipped || DATA_ENDINGS.iter().any(|ending| path.to_lowercase().ends_with(ending));
        match read {
            Ok(tables) => {
                let shapes = tables.iter().flat_map(|found| &found.table);
                cells += shapes.map(|table| table.rows() as u64 * table.columns().len() as u64).sum::<u64>();
                limits::check_cells(cells)?;
                found.extend(tables.into_iter().map(|table| Found { is_zipped, ..table }));
            }
            Err(error) if is_data && error != no_rows() => return Err(error.about(&path)),
            Err(error) => {
                archive.verify(index)?;
                found.push(Found { file: path, sheet: None, is_zipped, table: Err(error) });
            }
        }
    }
    Ok(found)
}

/// What systems and tools leave in a folder: `.DS_Store`, `__MACOSX`, Spark's `_SUCCESS`, Excel's `~$book.xlsx`.
fn is_junk(path: &str) -> bool {
    let is_hidden = |part: &str| part.starts_with('.') && !matches!(part, "." | "..");
    path.split('/').any(|part| {
        is_hidden(part)
            || part.starts_with("~$")
            || matches!(part, "__MACOSX" | "_SUCCESS" | "Thumbs.db" | "desktop.ini")
    })
}

impl<'a> Archive<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged("zip", error))?;
        let (mut entries, mut unpacked) = (Vec::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(|error| damaged("zip", error))?;
            unpacked = unpacked.saturating_add(entry.size());
            let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if !entry.is_dir() && !is_junk(&path) {
                entries.push((index, path));
            }
        }
        limits::check_unpacked(unpacked)?;
        // The folder that holds them all is no part of their names.
        while let Some((folder, _)) = entries.first().and_then(|(_, path)| path.split_once('/'))
            && let folder = format!("{folder}/")
            && entries.iter().all(|(_, path)| path.starts_with(&folder))
        {
            entries.iter_mut().for_each(|(_, path)| path.replace_range(..folder.len(), ""));
        }
        Ok(Self { zip, entries })
    }

    fn verify(&mut self, index: usize) -> Result<(), Error> {
        io::copy(&mut self.entry(index)?, &mut io::sink()).map(drop).map_err(unreadable)
    }

    /// A file's bytes. Reading fails if they run past their stated size, or end with the wrong checksum.
    pub fn entry(&mut self, index: usize) -> Result<impl Read, Error> {
        let entry = self.zip.by_index(index).map_err(|error| damaged("zip", error))?;
        Ok(Stated { left: entry.size(), inner: entry })
    }
}

struct Stated<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Stated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.left = self
            .left
            .checked_sub(count as u64)
            .ok_or_else(|| io::Error::other("it is longer than it says"))?;
        Ok(count)
    }
}
