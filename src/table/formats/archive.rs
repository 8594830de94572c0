//! Zip archives: workbooks, NumPy's npz, or one zipped file of any other format.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{arrays, damaged, read_unzipped, xlsx};
use crate::Error;
use crate::table::source::{self, unreadable};
use crate::table::{Table, limits};

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The place and path of each file.
    pub entries: Vec<(usize, String)>,
}

pub fn read(bytes: &[u8]) -> Result<Table, Error> {
    let mut archive = Archive::open(bytes)?;
    let has = |ending| archive.entries.iter().any(|(_, path)| path.ends_with(ending));
    if has("workbook.xml") {
        // calamine unpacks without a limit, and may stop before the checksum that would show damage.
        for (index, _) in archive.entries.clone() {
            io::copy(&mut archive.entry(index)?, &mut io::sink()).map_err(unreadable)?;
        }
        return xlsx::read(bytes);
    }
    let advice = match archive.entries[..] {
        _ if has(".npy") => return arrays::read_many(&mut archive),
        _ if has(".pkl") => {
            "It holds a pickle, which can run code and is never opened. Save the arrays with numpy.savez."
        }
        _ if has("content.xml") || has("workbook.bin") => "If it is a spreadsheet, save it as .xlsx or CSV.",
        [(index, _)] => {
            let mut entry = archive.entry(index)?;
            let (format, mut bytes) = source::open(&mut entry)?;
            return read_unzipped(format, &mut bytes);
        }
        [] => "It is empty.",
        _ => "Unpack it, and open the file of predictions.",
    };
    Err(Error::new(format!("The file is a zip archive, but not of one table. {advice}")))
}

impl<'a> Archive<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged("zip", error))?;
        let (mut entries, mut unpacked) = (Vec::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(|error| damaged("zip", error))?;
            unpacked = unpacked.saturating_add(entry.size());
            let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if !entry.is_dir() && !path.starts_with("__MACOSX/") {
                entries.push((index, path));
            }
        }
        limits::check_unpacked(unpacked)?;
        Ok(Self { zip, entries })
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
