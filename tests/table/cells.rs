//! Numbers, labels and dates, decided per column.

use plumbline::settings::Settings;
use plumbline::table::{Kind, Table};

use crate::support::{column, open, summary, table, texts};

/// A table whose column `x` holds these cells.
fn cells<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Table {
    let lines = cells.into_iter().map(|cell| format!("1\t{}\n", cell.as_ref()));
    table(format!("n\tx\n{}", lines.collect::<String>()))
}

/// With NaN as `None`, so that results can be compared.
fn numbers(table: &Table, settings: &Settings) -> Vec<Option<f64>> {
    let values = column(table, "x").numbers(settings).unwrap().values;
    values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}

fn times(written: &[&str]) -> Option<Vec<f64>> {
    column(&cells(written), "x").times(&Settings::default()).unwrap().map(|values| values.to_vec())
}

#[test]
fn every_notation_gives_the_same_numbers() {
    for written in [
        ["1234.5", "-.351"],
        ["1234,5", "-0,351"],
        ["1,234.5", "−0.351"],
        ["1.234,50", "(0,351)"],
        ["1\u{a0}234,5", "0,351-"],
        ["1'234.5", "-3.51E-1"],
        ["$1,234.50", "-$0.351"],
        ["123450%", "-35.1 %"],
        ["+１２３４.５", "-0.351"],
    ] {
        assert_eq!(
            numbers(&cells(written), &Settings::default()),
            [Some(1234.5), Some(-0.351)],
            "{written:?}"
        );
    }
}

#[test]
fn long_columns_read_as_short_ones_do_in_every_storage() {
    type Spell = fn(u32) -> String;
    let spellings: [(Spell, f64); 5] = [
        (|n| n.to_string(), 1.0),
        (|n| format!("{}.{:02}", n / 100, n % 100), 100.0),
        (|n| format!("{},{:02}", n / 100, n % 100), 100.0),
        (|n| format!("{}.{:03}", n / 1000 % 1000, n % 1000), 1000.0),
        (|n| format!("{n}%"), 100.0),
    ];
    for (spell, scale) in spellings {
        for count in [255, 256, 257, 5000, 70_000] {
            let written = (1000..1000 + count).map(spell).chain(["NA".into(), "oops".into()]);
            let read = cells(written);
            let expected = (1000..1000 + count).map(|n| Some(f64::from(n) / scale)).chain([None, None]);
            assert!(
                numbers(&read, &Settings::default()).into_iter().eq(expected),
                "{} × {count}",
                spell(1000)
            );
            let (x, last) = (column(&read, "x"), count as usize + 1);
            assert_eq!((x.kind(), x.is_missing(last - 1), x.is_missing(last)), (Kind::Number, true, false));
            assert_eq!([x.text(1), x.text(last)], [spell(1001), "oops".into()]);
            assert_eq!(x.labels(usize::MAX).unwrap().names.len(), last);
            assert!(x.labels(20).is_none());
        }
    }
}

#[test]
fn a_cell_in_another_notation_than_its_column_is_bad() {
    let plain = Settings::default();
    assert_eq!(numbers(&cells(["0.5", "0.25", "0,5"]), &plain), [Some(0.5), Some(0.25), None]);
    assert_eq!(numbers(&cells(["0.5", "0.25", "5%"]), &plain), [Some(0.5), Some(0.25), None]);
    assert_eq!(numbers(&cells(["50%", "25%", "5", "0"]), &plain), [Some(0.5), Some(0.25), None, Some(0.0)]);
}

#[test]
fn an_ambiguous_comma_is_a_question_that_its_choices_settle() {
    let read = cells(["1,234", "12"]);
    let question = column(&read, "x").numbers(&Settings::default()).err().unwrap();
    assert!(question.to_string().contains("“1,234” could be 1234 or 1.234"));
    let answers =
        question.choices().iter().map(|choice| Settings::from_pairs(choice.settings.clone()).unwrap());
    assert_eq!(
        answers.map(|settings| numbers(&read, &settings)[0]).collect::<Vec<_>>(),
        [Some(1234.0), Some(1.234)]
    );
}

#[test]
fn other_cells_and_columns_settle_the_decimal_mark() {
    let first = |text| numbers(&table(text), &Settings::default())[0];
    assert_eq!(first("x;y\n1,234;1\n0,5;0\n"), Some(1.234));
    assert_eq!(first("x;y\n1,234;1\n1,234,567;0\n"), Some(1234.0));
    assert_eq!(first("x;p\n1,234;0,5\n"), Some(1.234));
    assert_eq!(first("x;p\n1,234;0.5\n"), Some(1234.0));
    assert!(column(&table("x;p\n1.234;0,5\n"), "x").numbers(&Settings::default()).is_err());
}

#[test]
fn codes_and_long_ids_keep_every_digit() {
    for count in [3_u64, 1000] {
        let codes = cells((0..count).map(|n| format!("{:05}", n * 97)));
        assert_eq!((column(&codes, "x").kind(), &*column(&codes, "x").text(1)), (Kind::Text, "00097"));
        let ids: Vec<_> = (0..count).map(|n| ((1 << 53) + n).to_string()).collect();
        let read = cells(&ids);
        assert_eq!(texts(column(&read, "x"), ids.len()), ids);
        assert_eq!(column(&read, "x").labels(usize::MAX).unwrap().names, ids);
    }
}

#[test]
fn labels_are_trimmed_composed_and_shortest() {
    assert_eq!(
        column(&cells(["é", " e\u{301}\u{a0}", "É", "É\0", "None", &"a".repeat(100)]), "x")
            .labels(9)
            .unwrap()
            .names,
        ["é", "É", "None", &"a".repeat(100)]
    );
    let read = cells(["1.0", "1", "-0", "", "NA", "nan", "null", "#N/A", "None"]);
    assert!(summary(&read).ends_with("x=1|1|0||||||"));
    assert_eq!(column(&cells(["", "NA"]), "x").kind(), Kind::Empty);
}

#[test]
fn the_answers_to_unreadable_bytes_name_an_encoding() {
    let file: [(&str, &[u8]); 1] = [("a.csv", b"p,city\n0.1,K\xf6ln\n")];
    let offered = open(&file, &[]).unwrap().notes()[0].choices[0].settings.clone();
    let read = open(&file, &[(&offered[0].0, &offered[0].1)]).unwrap();
    assert_eq!((summary(&read).as_str(), read.notes().len()), ("p=0.1 city=Köln", 0));
    let unmarked: Vec<u8> = "p\tcity\n0.1\tKöln\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let offered = open(&[("a.txt", &unmarked)], &[]).err().unwrap().choices()[0].settings.clone();
    assert_eq!(
        summary(&open(&[("a.txt", &unmarked)], &[(&offered[0].0, &offered[0].1)]).unwrap()),
        "p=0.1 city=Köln"
    );
    assert!(open(&file, &[("encoding", "runes")]).is_err());
}

#[test]
fn undecodable_bytes_are_reported_and_utf16_is_read() {
    assert!(
        table(b"p,city\n0.1,K\xf6ln\n0.2,K\xfcln\n").notes()[0]
            .text
            .contains("“city” has bytes that are not UTF-8")
    );
    let utf16: Vec<u8> =
        "\u{feff}p\tcity\r\n0.1\tKöln\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(summary(&table(utf16)), "p=0.1 city=Köln");
}

/// Expected values from Python's `datetime.timestamp`.
#[test]
fn every_form_of_date_gives_the_same_times() {
    for written in [
        ["2024-02-01", "1969-07-20"],
        ["2024/02/01 00:00", "1969-07-20T00:00:00.000Z"],
        ["2024-02-01 05:30:00+05:30", "1969-07-19T19:00:00-0500"],
        ["01/02/2024", "20/07/1969"],
        ["2/1/24 12:00 AM", "7/20/69 0:00:00 UTC"],
        ["01.02.2024", "20.07.1969"],
        ["1 Feb 2024", "July 20, 1969"],
        ["01FEB2024", "20jul69"],
        ["01FEB2024:00:00:00", "20jul1969 00:00:00"],
        ["20240201T060000+0600", "19690720T0000Z"],
        ["2024-W05-4", "1969W29-7"],
        ["2024-02-01/2024-02-07", "1969-07-20/1969-07-26"],
        ["20240201", "19690720"],
        ["1706745600", "-14256000"],
        ["1706745600000", "-14256000000"],
        ["1706745600000000000", "-14256000000000000"],
    ] {
        assert_eq!(times(&written), Some(vec![1_706_745_600.0, -14_256_000.0]), "{written:?}");
    }
    for april in
        ["2024Q2", "2024 Q2", "2024-q2", "Q2 2024", "2024 Apr", "2024M04", "2024m4", "2024-04", "2024 W14"]
    {
        assert_eq!(times(&[april]), Some(vec![1_711_929_600.0]), "{april}");
    }
    assert_eq!(times(&["2024Q5", "2024Q0", "7351Q1", "2024W54", "12ABC2024"]), None);
    assert_eq!(times(&["1970", "1971"]), Some(vec![0.0, 31_536_000.0]));
    assert_eq!(times(&["1", "2", "3"]), None);
    assert_eq!(times(&["spring", "autumn"]), None);
    assert!(times(&["2024-02-01", "2024-02-30", "2024-02-02"]).unwrap()[1].is_nan());
}

#[test]
fn an_ambiguous_date_order_is_a_question_that_its_choices_settle() {
    let read = cells(["01/02/1970", "03/02/1970"]);
    let x = column(&read, "x");
    assert_eq!(x.kind(), Kind::Date);
    let question = x.times(&Settings::default()).unwrap_err();
    let answers =
        question.choices().iter().map(|choice| Settings::from_pairs(choice.settings.clone()).unwrap());
    let days = answers.map(|settings| x.times(&settings).unwrap().unwrap()[0] / 86_400.0);
    assert_eq!(days.collect::<Vec<_>>(), [31.0, 1.0]);
    assert!(column(&cells(["13/02/2024", "02/13/2024"]), "x").times(&Settings::default()).is_err());
}

#[test]
fn labels_that_differ_in_any_one_byte_stay_apart() {
    let spell = |length, at| (0..length).map(|place| if place == at { 'b' } else { 'a' }).collect::<String>();
    let written: Vec<_> = (1..20).flat_map(|length| (0..=length).map(move |at| spell(length, at))).collect();
    assert_eq!(column(&cells(&written), "x").labels(usize::MAX).unwrap().names, written);
}

#[test]
fn whole_numbers_keep_their_values_however_they_are_held() {
    let (least, most) = (i64::from(i32::MIN), i64::from(i32::MAX));
    let runs = [(0, 1), (-150, 1), (7, 3), (most - 299, 1), (most - 100, 1), (least, 1), (least + 1, 2)];
    for ((first, step), gap) in
        runs.into_iter().flat_map(|run| [(run, None), (run, Some(0)), (run, Some(280))])
    {
        let values: Vec<Option<i64>> =
            (0..300).map(|row| (gap != Some(row)).then_some(first + step * row)).collect();
        let written: Vec<String> =
            values.iter().map(|own| own.map_or(String::new(), |own| own.to_string())).collect();
        let table = cells(&written);
        let read = column(&table, "x").numbers(&Settings::default()).unwrap().values;
        assert!(read.iter().map(|own| (!own.is_nan()).then_some(*own as i64)).eq(values), "{first} {step}");
        assert_eq!(texts(column(&table, "x"), 300), written);
    }
}
