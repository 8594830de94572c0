//! Chooses the sheets of each workbook, and the files of a zip if the user has named some.

use itertools::Itertools;

use super::families::are_alike;
use super::source::Source;
use crate::predictions::roles::quoted;
use crate::settings::Settings;
use crate::settings::reading::SHEET;
use crate::table::{Found, Note};
use crate::{Choice, Error};

/// Past this many sheets, a note has no button for each.
const MOST_CHOICES: usize = 6;

/// At least one table, and notes on those passed over.
pub fn choose<'a>(found: &[Found], settings: &'a Settings) -> Result<(Vec<Source<'a>>, Vec<Note>), Error> {
    let wanted = settings.get(&SHEET);
    check(found, &wanted)?;
    let is_wanted = |found: &Found| wanted.iter().any(|name| names(name, found));
    let picks_files = found.iter().any(|found| found.sheet.is_none() && is_wanted(found));
    let is_one_file = found.iter().map(|found| &found.file).all_equal();
    let (mut sources, mut notes) = (Vec::new(), Vec::new());
    for file in found.chunk_by(|a, b| a.file == b.file && a.sheet.is_some() && a.sheet != b.sheet) {
        let mut sheets = Vec::new();
        for found in file {
            let name = match &found.sheet {
                Some(sheet) if is_one_file => sheet.clone(),
                Some(sheet) if file.len() > 1 => format!("{} ({sheet})", found.file),
                _ => found.file.clone(),
            };
            match &found.table {
                Ok(_) if picks_files && found.is_zipped && !is_wanted(found) => {}
                Ok(table) => {
                    let is_optional = found.is_zipped && !is_wanted(found);
                    let source = Source::new(name, table.with_missing(settings), is_optional, settings);
                    sheets.push(Sheet { name: found.name(), is_wanted: is_wanted(found), source });
                }
                Err(error) if is_wanted(found) => return Err(error.clone().about(&name)),
                Err(error) => notes.push(format!("Passed over “{name}”. {error}").into()),
            }
        }
        if sheets.len() > 1 {
            let elsewhere = wanted.iter().filter(|name| !file.iter().any(|found| names(name, found)));
            let workbook = Workbook { sheets, elsewhere: elsewhere.map(String::as_str).collect() };
            notes.extend(workbook.choose(&mut sources, is_one_file)?);
        } else {
            sources.extend(sheets.into_iter().map(|sheet| sheet.source));
        }
    }
    match found.iter().find_map(|found| found.table.as_ref().err()) {
        _ if !sources.is_empty() => Ok((sources, notes)),
        Some(error) => Err(error.clone()),
        None => Err(Error::new("There is no file to read.")),
    }
}

fn names(name: &str, found: &Found) -> bool {
    (found.sheet.is_some() || found.is_zipped) && found.name().trim().to_lowercase() == name.to_lowercase()
}

fn check(found: &[Found], wanted: &[String]) -> Result<(), Error> {
    let Some(name) = wanted.iter().find(|name| !found.iter().any(|found| names(name, found))) else {
        return Ok(());
    };
    let offered =
        found.iter().filter(|found| found.sheet.is_some() || found.is_zipped).map(Found::name).collect_vec();
    let there = if offered.is_empty() {
        "No file has sheets".into()
    } else {
        format!("There are {}", quoted(offered))
    };
    Err(Error::new(format!("There is no sheet called “{name}”. {there}.")))
}

struct Sheet<'a, 'f> {
    name: &'f str,
    is_wanted: bool,
    source: Source<'a>,
}

struct Workbook<'a, 'f> {
    sheets: Vec<Sheet<'a, 'f>>,
    /// The sheets named in other workbooks, which a choice must keep.
    elsewhere: Vec<&'f str>,
}

impl<'a> Workbook<'a, '_> {
    fn choose(&self, sources: &mut Vec<Source<'a>>, is_only_file: bool) -> Result<Option<Note>, Error> {
        let mut chosen = self.sheets.iter().filter(|sheet| sheet.is_wanted).collect_vec();
        if chosen.is_empty() {
            chosen = self.with_predictions()?;
        }
        let is_blind = chosen.is_empty();
        if is_blind {
            let cells = |sheet: &&Sheet| sheet.source.table.rows() * sheet.source.table.columns().len();
            chosen.extend(self.sheets.iter().rev().max_by_key(cells));
        }
        sources.extend(chosen.iter().map(|sheet| sheet.source.clone()));
        let lacks_outcome = is_only_file && !is_blind && !chosen.iter().any(|sheet| sheet.source.is_whole());
        let others = self.sheets.iter().filter(|sheet| chosen.iter().all(|own| own.name != sheet.name));
        let (helpers, passed): (Vec<_>, Vec<_>) =
            others.partition(|sheet| lacks_outcome && !sheet.source.has_prediction());
        for Sheet { source, .. } in helpers {
            let mut helper = source.clone();
            helper.is_optional = true;
            sources.push(helper);
        }
        let listed = |sheets: &[&Sheet]| quoted(sheets.iter().map(|sheet| sheet.name));
        let offered = passed.iter().filter(|sheet| is_blind || sheet.source.is_whole()).take(MOST_CHOICES);
        Ok((!passed.is_empty()).then(|| Note {
            text: format!("Read the sheet {} and not {}.", listed(&chosen), listed(&passed)),
            choices: offered.map(|sheet| self.choice(format!("Read “{}”", sheet.name), &[sheet])).collect(),
            is_warning: is_blind && is_only_file,
        }))
    }

    /// At most one sheet, or a question.
    fn with_predictions(&self) -> Result<Vec<&Sheet<'a, '_>>, Error> {
        let rows = |sheet: &Sheet| sheet.source.table.rows();
        let longest_whole =
            self.sheets.iter().filter(|sheet| sheet.source.is_whole()).map(rows).max().unwrap_or(0);
        // A small summary can pass for predictions while the real ones still need an answer.
        let holds = |sheet: &&Sheet| {
            sheet.source.is_whole() || (sheet.source.has_prediction() && rows(sheet) > longest_whole)
        };
        let holding = self.sheets.iter().filter(holds).collect_vec();
        if holding.len() < 2 {
            return Ok(holding);
        }
        let each = holding.iter().map(|sheet| self.choice(format!("Read “{}”", sheet.name), &[sheet]));
        let can_stack = holding.iter().all(|sheet| are_alike(&holding[0].source, &sheet.source));
        let names = quoted(holding.iter().map(|sheet| sheet.name));
        Err(Error::new(format!("The sheets {names} each hold predictions. Which is meant?"))
            .with_choices(each.chain(can_stack.then(|| self.choice("Read them together".into(), &holding)))))
    }

    fn choice(&self, label: String, sheets: &[&Sheet]) -> Choice {
        let names = self.elsewhere.iter().copied().chain(sheets.iter().map(|sheet| sheet.name));
        Choice::new(label, names.map(|name| (SHEET.name, name)))
    }
}
