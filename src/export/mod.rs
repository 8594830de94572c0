//! Everything that leaves the program: links, report files, tables, fitted maps and metrics.

pub mod conformal;
mod fix;
pub mod monitoring;
pub mod recalibration;
pub mod regression;
mod rows;
pub mod share;
pub mod spreadsheet;
pub mod uncertainty;

use serde::{Deserialize, Serialize};

use crate::{Error, report::Context};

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
    pub make: fn(&Context) -> Result<String, Error>,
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

pub fn download(cx: &Context, name: &str) -> Result<Artifact, Error> {
    let export = exports().find(|export| export.name == name);
    let export = export.ok_or_else(|| Error::new(format!("There is no export called “{name}”.")))?;
    Ok(Artifact { file_name: export.file_name.into(), text: (export.make)(cx)? })
}
