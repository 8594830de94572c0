//! Lists, maps and vectors as columns.

use plumbline::table::Table;

use crate::support::{column, fixture, names, notes, summary, table};

fn element(table: &Table, name: &str) -> Option<String> {
    column(table, name).element().map(|element| format!("{} {}", element.list, element.key))
}

#[test]
fn every_format_gives_a_column_for_each_label() {
    let by_label = |list| format!("{list}.cat=0.3|0.6 {list}.dog=0.7| {list}.owl=|0.4");
    let labelled = ["objects", "wrapped", "map", "beside"].map(by_label).join(" ");
    let others = "top.label=dog|cat top.score=0.7|0.6 ragged_0=0.5|0.1 ragged_1=|0.2 ragged_2=|0.7 \
                  grid_m0_0=1.5|5.5 grid_m0_1=2.5|6.5 grid_m1_0=3.5|7.5 grid_m1_1=4.5|8.5 \
                  spark_0=0|0.2 spark_1=0|0.3 spark_2=1|0.5";
    for (file, region) in [("lists.jsonl", "NA|null"), ("lists.parquet", "NA|null"), ("lists.csv", "|")] {
        let read = table(fixture(file));
        assert_eq!(summary(&read), format!("{labelled} {others} region={region}"), "{file}");
        assert_eq!(
            ["wrapped.owl", "map.cat", "beside.dog", "grid_m1_0", "spark_2"]
                .map(|name| element(&read, name).unwrap()),
            ["wrapped owl", "map cat", "beside dog", "grid_0 1", "spark 2"]
        );
        assert_eq!(["top.score", "region"].map(|name| element(&read, name)), [None, None]);
    }
}

#[test]
fn arrays_say_which_list_their_columns_are_from() {
    let members = table(fixture("members-first.npz"));
    assert_eq!(
        (element(&members, "logits_m1_2").unwrap(), element(&members, "labels")),
        ("logits_2 1".into(), None)
    );
    assert_eq!(element(&table(fixture("logits.npy")), "array_2").unwrap(), "array 2");
}

#[test]
fn labels_may_be_numbers_and_pairs_may_be_tuples() {
    for (cells, expected) in [
        (r#"['1', '0'];[0.9, 0.1]"#, "p.1=0.9 p.0=0.1"),
        (r#"x;[('b', 0.9), ("a's", 0.1)]"#, "labels=x p.b=0.9 p.a's=0.1"),
        (r#"x;[(0.9, 'b'), (0.1, 'caf\u00e9')]"#, "labels=x p.b=0.9 p.café=0.1"),
        (r#"x;[[2, 0.9], [0, 0.1]]"#, "labels=x p.2=0.9 p.0=0.1"),
        (r#"x;{0: np.float32(0.9), 1: np.float32(0.1)}"#, "labels=x p.0=0.9 p.1=0.1"),
        (r#"x;SparseVector(2, {1: 0.5})"#, "labels=x p_0=0 p_1=0.5"),
        (r#"x;tensor([0.9, 0.1], device='cuda:0')"#, "labels=x p_0=0.9 p_1=0.1"),
        (r#"x;[{'label': 'b', 'score': 0.9}]"#, "labels=x p.label=b p.score=0.9"),
        (r#"x;[0.9]"#, "labels=x p=0.9"),
    ] {
        assert_eq!(summary(&table(format!("sep=;\nlabels;p\n{cells}\n"))), expected);
    }
}

#[test]
fn lists_that_only_look_labelled_keep_their_places() {
    let one_hot = table("{\"labels\":[0,1],\"p\":[0.2,0.8]}\n{\"labels\":[1,0],\"p\":[0.3,0.7]}");
    assert_eq!(names(&one_hot), ["labels_0", "labels_1", "p_0", "p_1"]);
    let greedy = table(r#"[{"r": [["-2.7", "False"], ["-0.8", "True"]]}]"#);
    assert_eq!(summary(&greedy), "r_m0_0=-2.7 r_m0_1=False r_m1_0=-0.8 r_m1_1=True");
    let quiz = table(r#"[{"choices": ["Rome", "Oslo"], "p": [0.2, 0.8]}]"#);
    assert_eq!(summary(&quiz), "choices=Rome, Oslo p_0=0.2 p_1=0.8");
    let entities = table(r#"[{"e": [{"label": "PER", "score": 0.2}, {"label": "PER", "score": 0.8}]}]"#);
    assert_eq!(names(&entities), ["e_0.label", "e_0.score", "e_1.label", "e_1.score"]);
}

#[test]
fn what_cannot_be_spread_out_gets_a_note() {
    let hashed = table("words;p\n(262144,[7],[1.0]);0.2\n(262144,[9],[1.0]);0.3\n");
    assert_eq!(names(&hashed), ["p"]);
    assert!(notes(&hashed)[0].starts_with("Left out “words”"));
    let tokens = table(format!("[{{\"p\":0.2,\"tokens\":[{}\"a\"]}}]", "\"a\",".repeat(30_000)));
    assert_eq!((names(&tokens), notes(&tokens).len()), (vec!["p"], 1));
    let cut = table(format!("p;y\n{}[0.1, ..., 0.2];1\n", "[0.2, 0.8];1\n".repeat(20)));
    assert!(column(&cut, "p_0").is_missing(20) && notes(&cut)[0].ends_with("(line 22)."));
}

#[test]
fn columns_combine_into_one_label() {
    let tuned = table("sigma,C,p\n0.10,2,0.3\n0.2,,0.4\n,,0.5\n").with_combined("tuning", &["sigma", "C"]);
    assert!(summary(&tuned).ends_with(" tuning=sigma=0.1, C=2|sigma=0.2|"));
}
