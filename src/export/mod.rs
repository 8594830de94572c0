//! Everything that leaves the program: links, report files, tables, fitted maps and metrics.

pub mod apply;
pub mod conformal;
mod fix;
pub mod monitoring;
pub mod recalibration;
pub mod regression;
mod rows;
pub mod share;
pub mod spreadsheet;
pub mod uncertainty;
mod workbook;

use serde::{Deserialize, Serialize};

use crate::table::Records;
use crate::view::words::counted;
use crate::{Error, report::Context};
use rows::{Added, Cell};

/// A text file to save or copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub file_name: String,
    pub text: String,
}

/// Something that a download button or `--export NAME` can ask for.
pub struct Export {
    pub name: &'static str,
    pub file_name: &'static str,
    pub help: &'static str,
    make: Make,
}

enum Make {
    Text(fn(&Context) -> Result<String, Error>),
    Rows(fn(&Context) -> Result<Added<'_>, Error>),
}

impl Export {
    /// Whether it gives the user's rows back, and so reads their files again.
    pub fn holds_rows(&self) -> bool {
        matches!(self.make, Make::Rows(_))
    }
}

/// An export that is ready to be written.
pub struct Made<'a> {
    file_name: &'static str,
    content: Content<'a>,
}

enum Content<'a> {
    Text(String),
    Rows(Added<'a>),
}

/// Reads each of the user's files again. One that is not delimited text gives `None`.
pub type Originals<'a> = dyn Fn() -> Result<Vec<Option<Records>>, Error> + 'a;

impl Made<'_> {
    /// With a remark if any row or cell is not as the user's file has it.
    pub fn text(self, originals: &Originals) -> Result<(Artifact, Option<String>), Error> {
        let (text, remark) = match self.content {
            Content::Text(text) => (text, None),
            Content::Rows(added) => {
                let mut csv = spreadsheet::Csv::default();
                let left_out =
                    added.write(&originals()?, &mut |cells| csv.push(cells.iter().map(Cell::text)));
                let guarded = (csv.guarded > 0).then(|| {
                    let cells = counted(csv.guarded, "cell");
                    format!("{cells} that a spreadsheet would run as a formula got an apostrophe in front. A workbook needs none.")
                });
                let left_out = (left_out > 0)
                    .then(|| format!("Left out, as they could not be read: {}.", counted(left_out, "line")));
                (csv.finish(), guarded.into_iter().chain(left_out).reduce(|a, b| format!("{a} {b}")))
            }
        };
        Ok((Artifact { file_name: self.file_name.into(), text }, remark))
    }

    /// A download of rows as xlsx: its name and bytes.
    pub fn workbook(self, originals: &Originals) -> Result<(String, Vec<u8>), Error> {
        let Content::Rows(added) = self.content else {
            return Err(Error::new("Only a download of rows can be a workbook."));
        };
        let mut workbook = workbook::Workbook::new();
        added.write(&originals()?, &mut |cells| workbook.push(cells));
        Ok((self.file_name.replace(".csv", ".xlsx"), workbook.finish()?))
    }
}

pub fn exports() -> impl Iterator<Item = &'static Export> {
    [
        spreadsheet::EXPORTS,
        recalibration::EXPORTS,
        regression::EXPORTS,
        conformal::EXPORTS,
        uncertainty::EXPORTS,
        monitoring::EXPORTS,
    ]
    .into_iter()
    .flatten()
}

pub fn find(name: &str) -> Result<&'static Export, Error> {
    let export = exports().find(|export| export.name == name);
    export.ok_or_else(|| Error::new(format!("There is no export called “{name}”.")))
}

pub fn make<'a>(cx: &'a Context, name: &str) -> Result<Made<'a>, Error> {
    let export = find(name)?;
    let content = match export.make {
        Make::Text(make) => Content::Text(make(cx)?),
        Make::Rows(make) => Content::Rows(make(cx)?),
    };
    Ok(Made { file_name: export.file_name, content })
}

/// For a table with no files to read again. Rows have their cells as the table stores them.
pub fn download(cx: &Context, name: &str) -> Result<Artifact, Error> {
    Ok(make(cx, name)?.text(&|| Ok(Vec::new()))?.0)
}
