//! Delimiters, headers and the lines that are not data.

use crate::support::{names, refusal, summary, table};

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
