//! Workbooks and zips, which may hold several tables.

use plumbline::report::Session;
use plumbline::settings::Settings;
use plumbline::table::read_any;

use crate::support::{answers, column, fixture, names, notes, open, refusal, summary, table, texts};

#[test]
fn the_sheet_with_predictions_is_read_and_the_others_are_named() {
    let book = fixture("sheets.xlsx");
    let read = table(&book);
    assert_eq!(summary(&read), summary(&table(fixture("scores.csv"))));
    assert_eq!(
        notes(&read),
        [
            "Passed over “Later”. The sheet is empty: it has no rows of data.",
            "Read the sheet “Scores” and not “Features”."
        ]
    );
    let under = |sheet| open(&[("a.xlsx", &book)], &[("sheet", sheet)]);
    assert_eq!(names(&under("features").unwrap())[..2], ["a", "b"]);
    assert!(under("Later").err().unwrap().to_string().contains("empty"));
    assert!(under("Other").err().unwrap().to_string().contains("“Features”, “Scores” and “Later”"));
}

#[test]
fn two_sheets_of_predictions_are_a_question() {
    let read = answers(&[("a.xlsx", &fixture("two-sheets.xlsx"))]);
    assert_eq!(read.iter().map(|table| table.rows()).collect::<Vec<_>>(), [20, 40, 60]);
    assert_eq!(read[2].place(20), "line 2 of Validation");
}

#[test]
fn outcomes_on_another_sheet_are_joined() {
    let (joined, plain) = (table(fixture("outcome-sheet.xlsx")), table(fixture("scores.csv")));
    assert_eq!(texts(column(&joined, "outcome"), 60), texts(column(&plain, "outcome"), 60));
    assert_eq!(joined.keys(), ["id"]);
}

#[test]
fn merged_cells_fill_their_range_but_a_title_stays_a_title() {
    let read = table(fixture("merged.xlsx"));
    assert_eq!(
        summary(&read),
        "region=north|north|south case=1|2|3 p.cat=0.2|0.6|0.5 p.dog=0.8|0.4|0.5 y=1|0|1"
    );
    assert_eq!(notes(&read), ["Passed over the text above the table (line 1)."]);
}

#[test]
fn formulas_without_values_are_named_even_when_there_is_no_report() {
    let settings = Settings::default();
    let mut session = Session::new(read_any("a", &*fixture("formulas.xlsx"), &settings).unwrap()).unwrap();
    let message = session.context(&settings).err().unwrap().to_string();
    assert!(message.contains("“probability” has formulas that were saved without their values"), "{message}");
}

#[test]
fn a_zipped_folder_gives_its_tables_and_names_the_rest() {
    let plain = summary(&table(fixture("scores.csv")));
    let folder = table(fixture("folder.zip"));
    assert!(summary(&folder).starts_with(&format!("{plain} (file)=part-0.csv|")));
    let said = notes(&folder).join(" ");
    assert!(["README.md", "model.pkl", "part-2.csv"].iter().all(|name| said.contains(name)), "{said}");
    assert_eq!(open(&[("a.zip", &fixture("folder.zip"))], &[("sheet", "part-1.csv")]).unwrap().rows(), 40);
    assert_eq!(summary(&table(fixture("workbook.zip"))), plain);
    assert_eq!(names(&table(fixture("arrays.zip"))), ["logits_0", "logits_1", "logits_2", "labels"]);
    assert!(refusal(fixture("broken.zip")).starts_with("b.parquet: The Parquet file is damaged"));
}
