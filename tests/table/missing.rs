//! The settings `missing` and `not-missing`.

use plumbline::settings::Settings;
use plumbline::table::Kind;

use crate::support::{column, summary, table};

fn under(text: &str, pairs: &[(&str, &str)]) -> String {
    summary(&table(text).with_missing(&Settings::from_pairs(pairs.iter().copied()).unwrap()))
}

#[test]
fn a_code_matches_by_value_in_all_columns_or_in_one() {
    let text = "a,b,g\n-9999,-9999.0,NA\n1,9.969209968386869e36,EU\n2,3,?\n";
    let all = [("missing", "-9999"), ("missing", "9.96921e36"), ("missing", "?")];
    assert_eq!(under(text, &all), "a=|1|2 b=||3 g=|EU|");
    assert!(under(text, &[("missing", "b=-9999")]).starts_with("a=-9999|1|2 b=|9.9"));
    assert!(
        under(text, &[("missing", "-9999"), ("not-missing", "a=-9999.0")]).starts_with("a=-9999|1|2 b=|9.9")
    );
    assert_eq!(under(text, &[("not-missing", "a=-9999")]), under(text, &[]));
    assert!(under(text, &[("not-missing", "NA")]).ends_with("g=NA|EU|?"));
}

#[test]
fn a_code_is_missing_in_a_long_column_too() {
    let cells: String = (0..1000).map(|n| format!("{n}.5\n")).collect();
    let settings = Settings::from_pairs([("missing", "-1"), ("missing", "void")]).unwrap();
    let read = table(format!("x\n{cells}-1.0\nvoid\n")).with_missing(&settings);
    let x = column(&read, "x");
    assert_eq!(
        (x.kind(), [999, 1000, 1001].map(|row| x.is_missing(row))),
        (Kind::Number, [false, true, true])
    );
    assert!(x.numbers(&settings).unwrap().values[1000].is_nan());
}

#[test]
fn a_rule_for_a_column_that_is_not_there_is_refused() {
    let settings = Settings::from_pairs([("missing", "z=-1")]).unwrap();
    assert!(
        table("x\n1\n").check_missing(&settings).unwrap_err().to_string().contains("no column called “z”")
    );
}
