use plumbline::table::{Table, read_any};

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
        let cells =
            labels.codes.iter().map(|&code| labels.names.get(code as usize).map_or("", String::as_str));
        format!("{}={}", column.name(), cells.collect::<Vec<_>>().join("|"))
    });
    columns.collect::<Vec<_>>().join(" ")
}
