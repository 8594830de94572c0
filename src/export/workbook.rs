//! Rows as an Excel workbook, where text is never a formula and so needs no guard.
//!
//! It is one sheet of inline strings in a zip.

use std::fmt::Write as _;
use std::io::Write as _;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use super::spreadsheet::number;
use crate::Error;

/// Excel's own limits.
const MOST_ROWS: usize = 1 << 20;
const MOST_COLUMNS: usize = 1 << 14;
const LONGEST_CELL: usize = 32_767;
const EXACT_DIGITS: usize = 15;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

pub(super) fn from_csv(text: &str) -> Result<Vec<u8>, Error> {
    let mut workbook = Workbook::new();
    for record in
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes()).records()
    {
        workbook.push(&record.expect("any text is CSV"));
    }
    workbook.finish()
}

struct Workbook {
    sheet: Entry,
    rows: usize,
    fits: bool,
}

impl Workbook {
    fn new() -> Self {
        let start = format!(r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetData>"#);
        Self { sheet: Entry::new("xl/sheet1.xml", &start), rows: 0, fits: true }
    }

    fn push(&mut self, cells: &csv::StringRecord) {
        self.rows += 1;
        self.fits &= self.rows <= MOST_ROWS && cells.len() <= MOST_COLUMNS;
        let mut xml = String::from("<row>");
        for text in cells {
            self.fits &= text.len() <= LONGEST_CELL || text.chars().count() <= LONGEST_CELL;
            // Only where Excel will show the same text: not 007, 0.50, or an id of twenty digits.
            let is_number = text.parse().is_ok_and(|value: f64| {
                value.is_finite()
                    && number(value) == text
                    && (text.len() <= EXACT_DIGITS || value.fract() != 0.0)
            });
            _ = match text {
                "" => write!(xml, "<c/>"),
                _ if is_number => write!(xml, "<c><v>{text}</v></c>"),
                _ => write!(
                    xml,
                    r#"<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#,
                    escaped(text)
                ),
            };
        }
        if self.fits {
            self.sheet.write(&(xml + "</row>"));
        }
    }

    fn finish(mut self) -> Result<Vec<u8>, Error> {
        self.sheet.write("</sheetData></worksheet>");
        if !self.fits || self.sheet.size > u64::from(u32::MAX) {
            return Err(Error::new("These rows are more than a sheet of Excel holds. Download them as CSV."));
        }
        let (office, kinds) =
            (format!("{SCHEMAS}/officeDocument/2006/relationships"), "application/vnd.openxmlformats");
        let relation = |kind: &str, target: &str| {
            format!(
                r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="{office}/{kind}" Target="{target}"/></Relationships>"#
            )
        };
        let part = |name: &str, kind: &str| {
            format!(
                r#"<Override PartName="/xl/{name}.xml" ContentType="{kinds}-officedocument.spreadsheetml.{kind}+xml"/>"#
            )
        };
        let types = format!(
            r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="{kinds}-package.relationships+xml"/>{}{}</Types>"#,
            part("workbook", "sheet.main"),
            part("sheet1", "worksheet")
        );
        let book = format!(
            r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{office}"><sheets><sheet name="Rows" sheetId="1" r:id="rId1"/></sheets></workbook>"#
        );
        Ok(zip(vec![
            Entry::new("[Content_Types].xml", &types),
            Entry::new("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
            Entry::new("xl/workbook.xml", &book),
            Entry::new("xl/_rels/workbook.xml.rels", &relation("worksheet", "sheet1.xml")),
            self.sheet,
        ]))
    }
}

/// XML has no control characters, so Excel spells one `_x001B_`, and that spelling itself needs an escape.
fn escaped(text: &str) -> String {
    let mut xml = String::new();
    for (at, letter) in text.char_indices() {
        let starts_escape = text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        _ = match letter {
            '&' | '<' | '>' | '\r' | '\n' | '\t' => write!(xml, "&#{};", u32::from(letter)),
            _ if letter < ' ' || starts_escape || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
                write!(xml, "_x{:04X}_", u32::from(letter))
            }
            _ => xml.write_char(letter),
        };
    }
    xml
}

/// A file of a zip.
struct Entry {
    name: &'static str,
    packed: DeflateEncoder<Vec<u8>>,
    crc: Crc,
    size: u64,
}

impl Entry {
    fn new(name: &'static str, start: &str) -> Self {
        let packed = DeflateEncoder::new(Vec::new(), Compression::fast());
        let mut entry = Self { name, packed, crc: Crc::new(), size: 0 };
        entry.write(start);
        entry
    }

    fn write(&mut self, text: &str) {
        self.packed.write_all(text.as_bytes()).expect("writing to memory cannot fail");
        self.crc.update(text.as_bytes());
        self.size += text.len() as u64;
    }
}

/// As in PKWARE's APPNOTE, section 4.3.
fn zip(entries: Vec<Entry>) -> Vec<u8> {
    /// Version 2.0, no flags, deflate, and midnight on 1 January 1980.
    const STAMP: [u8; 10] = [20, 0, 0, 0, 8, 0, 0, 0, 33, 0];
    let word = |value: usize| (value as u32).to_le_bytes();
    let (mut file, mut directory, count) = (Vec::new(), Vec::new(), entries.len() as u8);
    for Entry { name, packed, crc, size } in entries {
        let (packed, name) = (packed.finish().expect("writing to memory cannot fail"), name.as_bytes());
        let sizes =
            [crc.sum().to_le_bytes(), word(packed.len()), word(size as usize), word(name.len())].concat();
        directory
            .extend([&b"PK\x01\x02\x14\0"[..], &STAMP, &sizes, &[0; 10], &word(file.len()), name].concat());
        file.extend([&b"PK\x03\x04"[..], &STAMP, &sizes, name, &packed].concat());
    }
    let end = [
        &b"PK\x05\x06\0\0\0\0"[..],
        &[count, 0, count, 0],
        &word(directory.len()),
        &word(file.len()),
        &[0; 2],
    ];
    let end = end.concat();
    [file, directory, end].concat()
}
