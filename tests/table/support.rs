use std::io::Read;

use plumbline::Error;
use plumbline::report::Session;
use plumbline::settings::Settings;
use plumbline::table::{self, Column, Table};

/// The one table that some files make.
pub fn open(files: &[(&str, &[u8])], pairs: &[(&str, &str)]) -> Result<Table, Error> {
    let settings = Settings::from_pairs(pairs.iter().copied())?;
    let found = files.iter().map(|(name, bytes)| table::read_any(name, *bytes, &settings));
    let session = Session::new(found.collect::<Result<Vec<_>, _>>()?.concat())?;
    Ok(Table::clone(&*session.table(&settings)?))
}

/// The same, under each answer to its question.
pub fn answers(files: &[(&str, &[u8])]) -> Vec<Table> {
    let question = open(files, &[]).err().expect("there is a question");
    let answer = |choice: &plumbline::Choice| {
        let pairs: Vec<_> =
            choice.settings.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        open(files, &pairs).unwrap_or_else(|error| panic!("{}: {error}", choice.label))
    };
    question.choices().iter().map(answer).collect()
}

pub fn read_any(bytes: impl Read) -> Result<Table, Error> {
    let settings = Settings::default();
    let session = Session::new(table::read_any("file", bytes, &settings)?)?;
    Ok(Table::clone(&*session.table(&settings)?))
}

#[track_caller]
pub fn table(bytes: impl AsRef<[u8]>) -> Table {
    read_any(bytes.as_ref()).unwrap_or_else(|error| panic!("refused: {error}"))
}

pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_any(bytes.as_ref()).err().expect("the file is refused").to_string()
}

pub fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name()).collect()
}

/// The table on one line, with numbers in shortest form: `p=0.2|0.7 y=0|1`.
pub fn summary(table: &Table) -> String {
    let columns = table.columns().iter().map(|column| {
        let labels = column.labels(usize::MAX).unwrap();
        let cells = (0..table.rows())
            .map(|row| labels.names.get(labels.code(row) as usize).map_or("", String::as_str));
        format!("{}={}", column.name(), cells.collect::<Vec<_>>().join("|"))
    });
    columns.collect::<Vec<_>>().join(" ")
}

pub fn column<'a>(table: &'a Table, name: &str) -> &'a Column {
    table.columns().iter().find(|column| column.name() == name).expect("the column exists")
}

pub fn texts(column: &Column, rows: usize) -> Vec<String> {
    (0..rows).map(|row| column.text(row).into_owned()).collect()
}

/// A file written by scripts/fixtures.py.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

pub fn fixture_names() -> Vec<String> {
    let entries = std::fs::read_dir(FIXTURES).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/table/fixtures");

pub fn notes(table: &Table) -> Vec<&str> {
    table.notes().iter().map(|note| note.text.as_str()).collect()
}
