use plumbline::table::{Column, Table, read_any};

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
