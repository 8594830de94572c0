//! Several files as one table.

use plumbline::settings::Settings;
use plumbline::table::Table;

use crate::support::{column, fixture, names, summary, table};

fn files<const N: usize>(files: [(&str, &[u8]); N]) -> Vec<(String, Table)> {
    files.into_iter().map(|(name, bytes)| (name.to_owned(), table(bytes))).collect()
}

#[test]
fn stacked_cells_mean_what_they_meant_in_their_own_file() {
    let parts = files([("a", b"p,y\n0.2,0\n0.1,1,9\n0.3,1\n"), ("b", b"Title\n\ny;p\n1,0;0,7\n")]);
    let all = Table::stack(parts, "file").unwrap();
    assert_eq!(summary(&all), "p=0.2|0.3|0.7 y=0|1|1 file=a|a|b");
    assert_eq!(*column(&all, "p").numbers(&Settings::default()).unwrap().values, [0.2, 0.3, 0.7]);
    assert_eq!([0, 1, 2].map(|row| all.line(row)), [2, 4, 4]);
    assert_eq!(all.problems()[0].reason, "more fields than the header in a");
}

#[test]
fn bare_arrays_side_by_side_take_their_files_names() {
    let parts = files([("run/logits.npy", &fixture("logits.npy")), ("labels.npy", &fixture("labels.npy"))]);
    assert_eq!(names(&Table::beside(parts).unwrap()), ["logits_0", "logits_1", "logits_2", "labels"]);
}

#[test]
fn files_that_do_not_fit_say_why() {
    let parts = || files([("a", b"p,y\n0.2,0\n"), ("b", b"p,z\n0.2,0\n0.3,1\n")]);
    assert!(Table::stack(parts(), "file").err().unwrap().to_string().contains("“y”"));
    assert!(Table::beside(parts()).err().unwrap().to_string().contains("1 and 2 rows"));
}
