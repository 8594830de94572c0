//! Delimiters, headers and the lines that are not data.

use plumbline::stats::random;
use rand::RngExt;

use crate::support::{names, notes, refusal, summary, table};

#[test]
fn every_layout_gives_the_same_table() {
    for text in [
        "p,y\n0.2,0\n0.7,1\n",
        "p,y\r\n.2,0\r\n7e-1,1.0",
        "p,y\r0.2,0\r0.7,1\r",
        "p,y\r\r\n0.2,0\r\r\n0.7,1\r\r\n",
        "p;y\n0,2;0\n0,7;1\n",
        "p\ty\n0,2\t0\n0,7\t1\n",
        "p|y\n0.2|0\n0.7|1\n",
        "  p   y\n0.2   0 \n0.7   1\n",
        "p , y\n 0.2 , 0\n0.7,\t1\n",
        "\"p\", \"y\"\n\"0,2\", \"0\"\n\"0,7\" ,\"1\"\n",
        "\u{feff}sep=;\np;y\n0,2;0\n0,7;1\n",
        "Model export\n\np;y\n0,2;0\n0,7;1\n",
        "Scores, by model, in May\nMade by: us\n\np,y\n0.2,0\n0.7,1\n",
        "Model export,\nRun,seven\n,\np,y\n0.2,0\n0.7,1\n",
        "# made today\n# by a, b\np,y\n0.2,0\n# half way\n0.7,1\n",
        "# p y\n0.2 0\n0.7 1\n",
        "# p,y\n0.2,0\n0.7,1\n",
        "\n\np,y\n\n0.2,0\n  \n,\n0.7,1\n\n",
        "p,y,\n0.2,0,\n0.7,1,\n",
        "p,y\n0.2,0,\n0.7,1,\n",
        "p,y,\n0.2,0\n0.7,1\n",
        ",p,y\n,0.2,0\n,0.7,1\n",
        "p,y\n0.2,0\np,y\n0.7,1\n",
        "p,y\n0.2,0\n0.7,1\nTotal,1\n",
        "p,y\n0.2,0\n0.7,1\n(2 rows)\n",
    ] {
        assert_eq!(summary(&table(text)), "p=0.2|0.7 y=0|1", "{text:?}");
    }
}

#[test]
fn columns_without_names_are_named_by_place() {
    assert_eq!(names(&table(",p,y\n0,0.2,0\n1,0.7,1\n")), ["column 1", "p", "y"]);
    assert_eq!(names(&table("\"p\" \"y\"\n\"1\" 0.2 0\n\"2\" 0.7 1\n")), ["column 1", "p", "y"]);
    assert_eq!(summary(&table("0.2,0\n0.7,1\n")), "column 1=0.2|0.7 column 2=0|1");
}

#[test]
fn a_file_without_rows_is_called_empty() {
    for text in ["", "\n\n", "\u{feff}", "p,y\n", " , \n"] {
        assert!(refusal(text).contains("empty"), "{text:?}");
    }
}

#[test]
fn names_may_be_numbers_or_repeated() {
    assert_eq!(names(&table("0.1,0.9,y\n1.5,2.5,2\n")), ["0.1", "0.9", "y"]);
    assert_eq!(names(&table(",0,1\n0,0.2,0.8\n1,0.6,0.4\n")), ["column 1", "0", "1"]);
    assert_eq!(names(&table("0,1,label\n0.2,0.8,cat\n0.6,0.4,dog\n")), ["0", "1", "label"]);
    assert_eq!(names(&table("p,p,p (2)\n1,2,3\n")), ["p", "p (3)", "p (2)"]);
}

#[test]
fn two_header_rows_make_one_name() {
    for (text, expected) in [
        (",p,p,y\n,cat,dog,\n0,0.2,0.8,1\n", "column 1=0 p.cat=0.2 p.dog=0.8 y=1"),
        ("p,p,y\n0,1,\n0.2,0.8,1\n", "p.0=0.2 p.1=0.8 y=1"),
        ("model,a,a,b\nstat,mean,sd,mean\nid,,,\nx7,1.5,2,3\n", "id=x7 a.mean=1.5 a.sd=2 b.mean=3"),
        ("y,p\nmean,mean\n0.5,0.4\n", "y.mean=0.5 p.mean=0.4"),
        ("Run 7,,\np,p,y\nlow,high,Unnamed: 2_level_1\n1,2,3\n", "p.low=1 p.high=2 y=3"),
    ] {
        let read = table(text);
        assert_eq!(
            (summary(&read).as_str(), read.notes().len()),
            (expected, usize::from(text.starts_with("Run")))
        );
    }
    assert_eq!(table("p,p,y,g\n0.2,0.3,1,a\n0.4,0.5,0,b\n").rows(), 2);
}

#[test]
fn vectors_become_columns() {
    for cell in [
        "\"[0.2,0.8]\"",
        "[0.2,0.8]",
        "[ 0.2  0.8]",
        "\"[np.float64(0.2), np.float64(0.8)]\"",
        "\"[0.2\n 0.8]\"",
    ] {
        let read = table(format!("p,y\n{cell},1\n,0\n{cell},0\n"));
        assert_eq!(summary(&read), "p_0=0.2||0.2 p_1=0.8||0.8 y=1|0|0", "{cell}");
    }
    assert_eq!(summary(&table("set,y\n[1],1\n[1 2],0\n")), "set_0=1|1 set_1=|2 y=1|0");
}

#[test]
fn quotes_may_hold_anything() {
    let read = table(
        "note,p\n\"a, \"\"b\"\"\nc\",0.1\n5\" disk,0.2\n\"Big\" Apple,0.3\n\"a \\\"b\\\" c\",0.4\n\"C:\\\",0.5\n",
    );
    assert_eq!(
        summary(&read),
        "note=a, \"b\"\nc|5\" disk|\"Big\" Apple|a \"b\" c|C:\\ p=0.1|0.2|0.3|0.4|0.5"
    );
    assert_eq!(read.line(1), 4);
}

#[test]
fn lines_that_are_not_rows_are_counted_with_their_numbers() {
    let read =
        table("p,y,g\n0.1,0,a\n0.2,1,b,extra\n0.3,1,\"c\n0.4,0,\"d\"\n0.5,1\n0.6,1,f\n0.7,0,\"g\n0.8,1,h\n");
    assert_eq!(summary(&read), "p=0.1|0.4|0.5|0.6|0.8 y=0|0|1|1|1 g=a|d||f|h");
    let problems: Vec<_> =
        read.problems().iter().map(|problem| (problem.reason.as_str(), &problem.lines[..])).collect();
    assert_eq!(problems, [("more fields than the header", &[3][..]), ("a quote is never closed", &[4, 8])]);
    assert_eq!(notes(&read), ["Read the last cells of a short row as missing (line 6)."]);
}

#[test]
fn a_bad_first_row_and_a_group_called_total_are_data() {
    assert_eq!(summary(&table("p,y\noops,0\n0.2,1\n0.7,1\n")), "p=oops|0.2|0.7 y=0|1|1");
    assert_eq!(summary(&table("g,p\nTotal,0.1\nmen,0.2\nTotal,0.3\n")), "g=Total|men|Total p=0.1|0.2|0.3");
}

#[test]
fn records_survive_the_seams_between_blocks() {
    for shift in 0..16 {
        let read = table(format!("{}g,p\r\n{}", " ".repeat(shift), "\"é\"\"\r\n€\",1\r\n".repeat(20_000)));
        assert_eq!((read.rows(), read.line(19_999), read.problems().len()), (20_000, 40_000, 0));
        assert_eq!(read.columns()[0].labels(9).unwrap().names, ["é\"\r\n€"]);
    }
}

/// Lines that end in a bare carriage return are always cut one by one, which makes them the reference.
#[test]
fn runs_of_plain_lines_read_as_single_lines_do() {
    const ODD_CELLS: [&str; 16] = [
        "",
        " 7 ",
        "\"a\"",
        "\" b \"",
        " \"c\"",
        "\"\"",
        "\"d,e; f\"",
        "\"g\"\"h\"",
        "\"i\\\"",
        "5\"",
        "[1,2]",
        "Total",
        "# note",
        "p",
        "é\u{a0}",
        "see below",
    ];
    let mut random = random::generator(1, "runs");
    for round in 0..200 {
        let delimiter = [",", ";", " "][round % 3];
        let mut lines = vec![format!("sep={delimiter}"), ["p", "y", "g"].join(delimiter)];
        for _ in 0..300 {
            let width = if random.random_bool(0.05) { random.random_range(1..5) } else { 3 };
            let cell = |_| *ODD_CELLS.get(random.random_range(0..80)).unwrap_or(&"0.25");
            lines.push((0..width).map(cell).collect::<Vec<_>>().join(delimiter));
        }
        let [reference, unix, windows] = ["\r", "\n", "\r\n"].map(|end| {
            let read = table(lines.join(end));
            let places: Vec<u64> = (0..read.rows()).map(|row| read.line(row)).collect();
            (summary(&read), places, read.notes().to_vec(), read.problems().to_vec())
        });
        assert_eq!((&unix, &windows), (&reference, &reference), "round {round}");
    }
}
