//! The table of groups: its figures, its verdicts and its controls.

use plumbline::report::subgroups::GroupIndex;
use plumbline::view::{Block, Tab};
use rand::RngExt;

use crate::common::{assert_near, context, figure, panels, refusal, value, words};
use crate::simulated::*;

const SMALL: &str = "p,y,g,h\n.1,0,a,x\n.3,1,a,x\n.8,1,a,z\n.6,0,b,x\n.9,1,b,z\n.4,0,,z\n";
const BOTH: [(&str, &str); 2] = [("group", "g"), ("group", "h")];

#[test]
fn figures_match_a_hand_calculation() {
    let cx = context(SMALL, &with(&BOTH));
    assert_eq!(value(&cx, "subgroups.rows g=a"), 3.0);
    assert_near(value(&cx, "subgroups.ece g=a"), (0.1 + 0.7 + 0.2) / 3.0, 1e-12);
    assert_near(value(&cx, "subgroups.brier g=a"), (0.01 + 0.49 + 0.04) / 3.0, 1e-12);
    assert_near(value(&cx, "subgroups.gap g=a & h=x"), 0.5 - 0.2, 1e-12);
    assert_eq!(value(&cx, "subgroups.rows g=(missing) & h=z"), 1.0);
    assert_eq!(value(&cx, "subgroups.flagged g=a"), 0.0);
}

#[test]
fn pairs_follow_the_order_given_and_leave_out_empty_cells() {
    let cx = context(SMALL, &with(&[("group", "h"), ("group", "g")]));
    assert_eq!(value(&cx, "subgroups.rows h=x & g=a"), 2.0);
    assert_eq!(cx.section::<GroupIndex>().group_count(), 2 + 3 + 5);
    assert_eq!(
        context(SMALL, &with(&[BOTH[0], BOTH[1], ("intersect", "1")])).section::<GroupIndex>().group_count(),
        5
    );
}

#[test]
fn a_count_equals_repeated_rows() {
    let counted =
        context("p,y,g,n\n.2,0,a,3\n.7,1,a,2\n.6,0,b,1\n", &with(&[("group", "g"), ("count", "n")]));
    let repeated =
        context("p,y,g\n.2,0,a\n.2,0,a\n.2,0,a\n.7,1,a\n.7,1,a\n.6,0,b\n", &with(&[("group", "g")]));
    for name in ["rows", "ece", "ece_noise", "brier", "p_value", "tpr", "fpr"] {
        let name = format!("subgroups.{name} g=a");
        assert_near(value(&counted, &name), value(&repeated, &name), 1e-9);
    }
}

/// Everyone's risk is understated by `shared`, and group d's by `own` more.
fn biased(shared: f64, own: f64) -> String {
    file(1, "p,y,g", 16_000, |random, _| {
        let (p, group) =
            (probability(random, -1.2, 0.8), ["a", "b", "c", "d"][random.random_range(0..4u32) as usize]);
        format!("{p},{},{group}", outcome(random, p + shared + if group == "d" { own } else { 0.0 }))
    })
}

#[test]
fn an_error_that_everyone_shares_is_flagged_but_names_no_one() {
    let cx = context(&biased(0.08, 0.0), &BINARY);
    assert_eq!(flagged_groups(&cx).len(), 4);
    assert!(failures(&cx).is_empty() && failures(&cx.after_one_fix().unwrap()).is_empty());
    assert!(!words(&cx, Tab::Overview).contains("See the group"));
}

#[test]
fn a_group_that_is_worse_than_the_rest_is_named_before_and_after_the_global_fix() {
    let cx = context(&biased(0.05, 0.14), &with(&[("after-fix", "yes")]));
    assert_eq!(failures(&cx), ["g=d"]);
    assert_eq!(failures(&cx.after_one_fix().unwrap())[0], "g=d");
    assert!(words(&cx, Tab::Subgroups).contains("test rows)"));
}

#[test]
fn a_tiny_error_in_a_huge_group_is_not_flagged() {
    let cx = context(
        "p,y,g,n\n.5,1,a,5100000\n.5,0,a,4900000\n.5,1,b,9\n",
        &with(&[("group", "g"), ("count", "n")]),
    );
    assert!(value(&cx, "subgroups.p_value g=a") < 1e-9);
    assert_eq!(value(&cx, "subgroups.flagged g=a"), 0.0);
}

#[test]
fn a_doubled_rare_risk_is_flagged_despite_its_small_ece() {
    let csv = "p,y,g,n\n.01,1,a,200\n.01,0,a,9800\n.01,1,b,300\n.01,0,b,29700\n";
    assert_eq!(flagged_groups(&context(csv, &with(&[("group", "g"), ("count", "n")]))), ["g=a"]);
}

#[test]
fn a_rows_action_opens_its_diagram() {
    let table_of = |pairs: &[(&str, &str)]| {
        let panel = panels(&context(SMALL, pairs), Tab::Subgroups).remove(0);
        let table = panel
            .blocks
            .iter()
            .find_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
        (table.unwrap().clone(), format!("{panel:?}"))
    };
    let (table, _) = table_of(&with(&BOTH));
    assert!(table.rows.iter().all(|row| row.cells.len() == table.headings.len() && row.rows.is_some()));
    let (key, group) = &table.rows[5].action.as_ref().unwrap().settings[0];
    let (table, words) = table_of(&with(&[BOTH[0], BOTH[1], (key, group)]));
    assert!(table.rows[5].marked && words.contains("For g = a and h = x"), "{words}");
}

#[test]
fn a_thousand_groups_keep_the_charts_small() {
    let csv = file(2, "p,y,g,h", 12_000, |random, row| {
        let p = probability(random, -1.0, 1.0);
        format!("{p},{},g{},h{}", outcome(random, p), row % 1_000, row % 3)
    });
    let cx = context(&csv, &with(&BOTH));
    assert_eq!(cx.section::<GroupIndex>().group_count(), 4_003);
    for block in panels(&cx, Tab::Subgroups).iter().flat_map(|panel| &panel.blocks) {
        if let Block::Charts(charts) = block {
            assert!(charts.iter().flat_map(|chart| &chart.marks).all(|mark| mark.points.len() <= 225));
        }
    }
}

#[test]
fn degenerate_files_give_words_and_never_nan() {
    for csv in [
        "p,y,g\n.5,1,a\n",
        "p,y,g\n0,1,a\n1,0,b\n1,0,b\n",
        "p,y,g\n.5,.5,a\n.5,.5,b\n.2,0,b\n.2,1,b\n",
        "p,y,g\n0,0,a\n0,0,b\n",
    ] {
        for fix in ["no", "yes"] {
            let cx = context(csv, &with(&[("group", "g"), ("after-fix", fix)]));
            let words = words(&cx, Tab::Subgroups);
            assert!(words.contains("Whom does") && !words.contains("NaN"), "{words}");
            assert!(figure(&cx, "subgroups.ece g=a").value.is_some());
        }
    }
}

#[test]
fn unknown_columns_are_refused() {
    for key in ["trust", "compare-by"] {
        assert!(refusal(SMALL, &with(&[(key, "nowhere")])).to_string().contains("nowhere"));
    }
}

#[test]
fn groups_put_together_from_cells_equal_groups_summed_from_rows() {
    let csv = file(3, "p,y,g,h,w,c", 600, |random, row| {
        let (p, weight) = (probability(random, 0.0, 1.5), random.random_range(0.5..2.0));
        format!("{p},{},g{},h{},{weight:.2},c{row}", outcome(random, p), row % 3, row % 4)
    });
    // A cluster for each row changes no point estimate, but rules the short cut out.
    let settings = with(&[BOTH[0], BOTH[1], ("weight", "w"), ("cluster", "c")]);
    let (quick, slow) = (context(&csv, &settings[..5]), context(&csv, &settings));
    for name in ["ece g=g1", "brier h=h2", "gap g=g2 & h=h3", "rows g=g0 & h=h1", "tpr g=g1", "ppv h=h0"] {
        let name = format!("subgroups.{name}");
        assert_near(value(&quick, &name), value(&slow, &name), 1e-12);
    }
}

#[test]
fn without_groups_the_tab_offers_columns_to_group_by() {
    let csv = file(4, "p,y,code", 200, |random, row| {
        let p = probability(random, 0.0, 1.0);
        format!("{p},{},{}", outcome(random, p), row % 3)
    });
    assert!(words(&context(&csv, &BINARY), Tab::Subgroups).contains("Group by code"));
}

#[test]
fn numbers_are_cut_at_quartiles_at_given_points_or_not_at_all() {
    let csv = file(5, "p,y,x", 100, |_, row| format!(".5,{},{}", row % 2, row + 1));
    let rows = |cut: &str, group: &str| {
        value(&context(&csv, &with(&[("group", "x"), ("cut", cut)])), &format!("subgroups.rows x={group}"))
    };
    assert_eq!(rows("", "over 25 to 50"), 25.0);
    assert_eq!(rows("x@10,90", "over 10 to 90"), 80.0);
    assert_eq!(rows("x@none", "37"), 1.0);
}

#[test]
fn a_groups_brier_score_sums_over_the_classes() {
    let csv = "a,b,c,y,g\n.7,.2,.1,a,u\n.5,.3,.2,b,u\n.1,.1,.8,c,v\n";
    let classes = [("probability", "a"), ("probability", "b"), ("probability", "c")];
    let cx = context(csv, &[&classes[..], &[("outcome", "y"), ("group", "g")]].concat());
    assert_near(value(&cx, "subgroups.brier g=u"), (0.14 + 0.78) / 2.0, 1e-12);
    assert_near(value(&cx, "subgroups.top_label_brier g=u"), (0.09 + 0.25) / 2.0, 1e-12);
}
