//! Files as different tools write them, and those that must be asked about or refused.

use itertools::Itertools;
use plumbline::report::Context;
use plumbline::view::summary;

use crate::cohorts::{COMPETING, Cohort, Patient, USUAL};
use crate::common::{assert_near, context, refusal, try_context};

type Given<'a> = &'a [(&'a str, &'a str)];

/// A layout is `NAME:CONTENT` for each column.
fn file(cohort: Cohort, layout: &str) -> String {
    let columns = layout.split(", ").map(|column| column.split_once(':').unwrap()).collect_vec();
    let cell = |own: Patient, content: &str| match content {
        "years" => own.time.to_string(),
        "months" => (12.0 * own.time).to_string(),
        "days" => (365.2 * own.time).to_string(),
        "milliseconds" => (365.25 * 864e5 * own.time).round().to_string(),
        "marked years" => format!("{}{}", own.time, ["+", ""][own.status.min(1)]),
        "risk" => own.risk.to_string(),
        "percent" => (100.0 * own.risk).to_string(),
        "survival" => (1.0 - own.risk).to_string(),
        "early" => own.scaled(0.2).to_string(),
        "noisy" => own.scaled(0.5 + own.noise[0]).to_string(),
        "other years" => (9.0 * own.noise[0]).to_string(),
        "other status" => u8::from(own.noise[1] < 0.3).to_string(),
        "5" => "5".into(),
        labels => labels.split('/').nth(own.status).unwrap().into(),
    };
    let header = columns.iter().map(|(name, _)| name).join(",");
    cohort.csv(1, &header, |own| columns.iter().map(|(_, content)| cell(own, content)).join(","))
}

fn means(cx: &Context) -> [f64; 2] {
    let total = cx.binned().as_ref().as_ref().unwrap().total;
    [total.predicted(), total.observed()]
}

fn is_right(cx: &Context, cohort: Cohort) -> bool {
    let [found, wanted] = [cx, &cohort.sound(1)].map(means);
    cx.predictions.model.censored().is_some() && (0..2).all(|at| (found[at] - wanted[at]).abs() < 1e-5)
}

/// Whether some answers to at most two questions lead to the right reading.
fn is_answerable(csv: &str, given: Given, cohort: Cohort, questions: u32) -> bool {
    try_context(csv, given).map_or_else(
        |error| {
            error.choices().iter().filter(|_| questions > 0).any(|choice| {
                let added = choice.settings.iter().map(|(key, value)| (key.as_str(), value.as_str()));
                let kept =
                    given.iter().copied().filter(|(key, _)| choice.settings.iter().all(|own| own.0 != *key));
                is_answerable(csv, &kept.chain(added).collect_vec(), cohort, questions - 1)
            })
        },
        |cx| is_right(&cx, cohort),
    )
}

const FIVE: Given = &[("horizon", "5")];

#[test]
fn plain_layouts_are_read_unasked() {
    let cases: [(Cohort, &str, Given); 21] = [
        (USUAL, "years:years, status:0/1, risk_5y:risk", &[]),
        (USUAL, "os_months:months, os_status:0:LIVING/1:DECEASED, surv_5y:survival", &[]),
        (USUAL, "followup_days:days, died:no/yes, 5-year risk (%):percent", &[]),
        (USUAL, "time:years, event:FALSE/TRUE, .pred_survival:survival, .eval_time:5", &[]),
        (USUAL, "AVAL:years, CNSR:1/0, pred:risk", FIVE),
        (USUAL, "AVAL:days, AVALU:DAYS/DAYS, CNSR:1/0, risk_5y:risk", &[]),
        (USUAL, "duration:years, censored:1/0, p:risk", FIVE),
        (USUAL, "futime:years, fustat:0/1, risk:risk, surv:survival", FIVE),
        (USUAL, "time:years, status:alive/dead, risk_1y:early, risk_5y:risk", FIVE),
        (USUAL, "time:years, status:0/1, risk_1:early, risk_5:risk", FIVE),
        (
            USUAL,
            "os_time:other years, os_event:other status, rfs_time:years, rfs_event:0/1, rfs_risk:risk",
            FIVE,
        ),
        (USUAL, "a:years, b:0/1, c:risk", &[("horizon", "5"), ("duration", "a")]),
        (USUAL, "time:years, status:censored/not censored, risk:risk", FIVE),
        (USUAL, "person_years:years, died:0/1, risk_5y:risk", &[]),
        (COMPETING, "years:years, event:0/1/0, competing_event:0/0/1, risk_5y:risk", &[("outcome", "event")]),
        (COMPETING, "years:years, cause:0/1/2, status:0/1/1, cif1_5y:risk", &[("outcome", "cause")]),
        (USUAL, "T:years, E:0/1, S_5:survival", FIVE),
        (USUAL, "time:years, status:1/2, risk:risk", &[("horizon", "5"), ("censored", "1")]),
        (COMPETING, "ftime:years, fstatus:0/1/2, cif:risk", &[("horizon", "5"), ("outcome", "fstatus")]),
        (COMPETING, "years:years, status:censored/relapse/competing, cif_5y:risk", &[]),
        (COMPETING, "time:years, status:0/2/1, risk:risk", &[("horizon", "5"), ("positive", "2")]),
    ];
    for (cohort, layout, given) in cases {
        let cx =
            try_context(&file(cohort, layout), given).unwrap_or_else(|error| panic!("{layout}: {error}"));
        assert!(is_right(&cx, cohort) && cx.models().len() == 1, "{layout}: {}", summary(&cx).reading);
    }
}

#[test]
fn what_is_unclear_is_asked_and_an_answer_works() {
    let cases: [(Cohort, &str, Given, &str); 19] = [
        (USUAL, "py:years, cvd:0/1, risk_5y:risk", &[], "What time is the prediction for?"),
        (USUAL, "time:years, status:0/1, risk:risk", &[], "What time is the prediction for?"),
        (USUAL, "rfstime:months, status:0/1, risk_5y:risk", &[], "What time is the prediction for?"),
        (USUAL, "years:years, status:0/1, risk_1y:early, risk_5y:risk", &[], "What time"),
        (USUAL, "time:years, status:1/2, risk:risk", FIVE, "means that a row was censored"),
        (USUAL, "time:years, cens:0/1, risk:risk", FIVE, "means that a row was censored"),
        (USUAL, "time:years, censored:0/1, risk:risk", FIVE, "the other way round"),
        (USUAL, "time:years, status:0/1, pred:survival", FIVE, "the other way round"),
        (
            USUAL,
            "dtime:other years, death:other status, rtime:years, recur:0/1, risk:risk",
            FIVE,
            "Which columns",
        ),
        (USUAL, "TIMECVD:years, CVD:0/1, risk:risk", &[], "What time"),
        (USUAL, "tenure:months, churn:0/1, p_churn_60m:risk", &[], "What time"),
        (USUAL, "months:months, censorship:1/0, risk_5y:risk", FIVE, "does not match"),
        (COMPETING, "years:years, status:0/2/1, cif_5y:risk", &[], "Which event"),
        (
            COMPETING,
            "years:years, relapse:0/1/0, death:0/0/1, risk_5y:risk",
            &[("outcome", "relapse")],
            "cannot happen",
        ),
        (COMPETING, "months_on_book:months, status:current/default/prepaid, pd_60m:risk", &[], "What time"),
        (USUAL, "stay:years, status:0/1, risk:risk", FIVE, "follow-up time"),
        (COMPETING, "time:years, status:censored/relapse/death, risk:risk", FIVE, "Which is the event"),
        (COMPETING, "time:years, status:0/2/1, risk:risk", FIVE, "Which event are they for?"),
        (COMPETING, "time:years, status:0/1/2, cif1:risk, cif2:noisy", FIVE, "Which risk"),
    ];
    for (cohort, layout, given, words) in cases {
        let csv = file(cohort, layout);
        let error = try_context(&csv, given).err().unwrap_or_else(|| panic!("{layout} is not asked about"));
        assert!(error.to_string().contains(words), "{layout}: {error}");
        assert!(is_answerable(&csv, given, cohort, 2), "{layout}: {:?}", error.choices());
    }
}

#[test]
fn bad_input_gets_an_error_that_names_the_cause() {
    let csv = file(USUAL, "time:years, status:0/1, risk:risk");
    let last = USUAL.patients(1).iter().map(|own| own.time).fold(0.0, f64::max).to_string();
    let cases: [(&str, Given, &[&str]); 8] = [
        ("\n-0.5,1,0.3", FIVE, &["negative", "line 602", "-0.5"]),
        ("\n2,9,0.3", FIVE, &["unknown value “9”", "line 602"]),
        ("\n2,unknown,0.3", FIVE, &["unknown value “unknown”"]),
        ("\n2,0.5,0.3", FIVE, &["unknown value “0.5”"]),
        ("", &[("horizon", "500")], &["past the last follow-up", &last]),
        ("", &[("horizon", "5"), ("where", "time=0..3")], &["past the last follow-up"]),
        ("", &[("horizon", "5"), ("censored", "7")], &["“7”", "never"]),
        ("", &[("horizon", "5"), ("censored", "1"), ("positive", "1")], &["cannot mean both"]),
    ];
    for (more, given, words) in cases {
        let error = refusal(&format!("{csv}{more}"), given).to_string();
        assert!(words.iter().all(|words| error.contains(words)), "{error}");
    }
    let at_the_end = context(&csv, &[("horizon", &last)]);
    assert!(summary(&at_the_end).notices.iter().any(|notice| notice.text.contains("Fewer than 20 rows")));
    assert!(summary(&context(&csv, FIVE)).notices.is_empty());
}

#[test]
fn a_clock_that_does_not_start_at_the_prediction_is_refused() {
    let entry = |own: Patient| 40.0 + 30.0 * own.noise[0];
    let csv = USUAL.csv(1, "entry,time,status,risk_5y", |own| {
        format!("{},{},{},{}", entry(own), entry(own) + own.time, own.status, own.risk)
    });
    assert!(refusal(&csv, FIVE).to_string().contains("“time” minus “entry”"));
    assert!(
        refusal(&csv, &[("horizon", "5"), ("duration", "time")])
            .to_string()
            .contains("long before any follow-up ends")
    );
}

#[test]
fn a_length_of_time_beside_an_outcome_that_is_known_at_the_horizon_is_a_feature() {
    let cx = context(&file(USUAL, "tenure:other years, default_12m:0/1, pd_12m:risk"), &[]);
    assert!(cx.predictions.model.is_binary());
}

#[test]
fn a_time_that_only_the_events_have_is_refused() {
    let line = |own: Patient| {
        format!(
            "{},{},{}",
            if own.status == 1 { own.time.to_string() } else { String::new() },
            own.status,
            own.risk
        )
    };
    assert!(refusal(&USUAL.csv(1, "time,status,risk", line), FIVE).to_string().contains("gives no time for"));
}

#[test]
fn a_row_for_each_horizon_is_checked_one_horizon_at_a_time() {
    let line = |own: Patient| {
        format!("{0},{1},1,{2}\n{0},{1},5,{3}", own.time, own.status, own.scaled(0.2), own.risk)
    };
    let csv = USUAL.csv(1, "time,status,horizon,risk", line);
    assert!(refusal(&csv, FIVE).to_string().contains("several horizons"));
    assert!(is_answerable(&csv, FIVE, USUAL, 1) && is_answerable(&csv, &[], USUAL, 1));
}

#[test]
fn a_score_or_a_predicted_time_is_not_enough_and_the_user_may_say_that_nothing_is_censored() {
    let error = refusal(&file(USUAL, "time:years, event:0/1, predicted_time:other years"), &[]);
    assert!(error.to_string().contains("predicted time is not enough"), "{error}");
    let cx = context(&file(USUAL, "time:years, event:0/1, risk:risk"), &[("duration", "")]);
    assert!(cx.predictions.model.is_binary());
}

#[test]
fn rivals_may_be_risks_or_chances_of_surviving_or_stacked() {
    let cx = context(&file(USUAL, "time:years, status:0/1, cox_risk:noisy, rsf_surv:survival"), FIVE);
    assert!(is_right(&cx.models()[1], USUAL));
    let line = |own: Patient| {
        format!(
            "{0},a,{1},{2},{3}\n{0},b,{1},{2},{4}",
            own.row,
            own.time,
            own.status,
            own.scaled(0.5 + own.noise[0]),
            own.risk
        )
    };
    let stacked = context(&USUAL.csv(1, "id,model,time,status,risk", line), FIVE);
    let difference = |cx: &Context, name: &str| {
        crate::common::value(cx, &format!("calibration.brier_difference model={name}"))
    };
    assert_near(difference(&stacked, "b"), difference(&cx, "rsf_surv"), 1e-12);
}

#[test]
fn a_time_that_ends_with_the_event_is_asked_about_under_any_name() {
    let cohort = Cohort { rows: 1500, ..USUAL };
    for header in ["week,arrest,pred", "Survival,Dead,Predicted", "tenure,churn,churn_prob"] {
        // Most rows without an event last until the study ends.
        let line = |own: crate::cohorts::Patient| {
            format!("{},{},{}", 12.0 * own.time.min(8.0), own.status * usize::from(own.time < 8.0), own.risk)
        };
        let csv = Cohort { leaving: 0.02, ..cohort }.csv(1, header, line);
        assert!(
            try_context(&csv, &[]).is_err_and(|error| error.to_string().contains("censored survival data")),
            "{header}"
        );
    }
    let years = cohort.csv(1, "end_year,status,risk_5y", |own| {
        format!("{:.0},{},{}", 2000.0 + own.time, own.status, own.risk)
    });
    assert!(refusal(&years, &[]).to_string().contains("holds dates"));
    let apart =
        cohort.csv(1, "days_to_death,days_to_last_follow_up,status,risk_5y", |own| match own.status {
            1 => format!("{},,1,{}", 365.0 * own.time, own.risk),
            _ => format!(",{},0,{}", 365.0 * own.time, own.risk),
        });
    assert!(refusal(&apart, &[]).to_string().contains("Add a column that has each row’s"));
}

#[test]
fn what_only_looks_like_follow_up_or_an_endpoint_is_not_taken_unasked() {
    let loans = USUAL.csv(1, "pd_12m,duration_months,default", |own| {
        format!("{},{},{}", own.risk, 12 * (1 + own.row % 5), u8::from(own.noise[0] < own.risk))
    });
    assert!(refusal(&loans, &[]).choices().iter().any(|choice| choice.label.contains("No row is censored")));
    let dated = USUAL.csv(1, "index_date,end_date,died,risk", |own| {
        format!(
            "2010-01-{:02},{}-06-01,{},{}",
            1 + own.row % 28,
            2010 + own.time as u32,
            own.status,
            own.risk
        )
    });
    assert!(refusal(&dated, &[]).to_string().contains("holds dates"));
    let second = USUAL.csv(1, "pfs_months,pfs_event,os_months,os_event,pfs_risk_5y", |own| {
        format!(
            "{0},{1},{0},{2},{3}",
            12.0 * own.time,
            own.status,
            u8::from(own.status == 1 && own.noise[0] < 0.6),
            own.risk
        )
    });
    assert!(context(&second, &[]).predictions.spare_columns().is_empty());
}

#[test]
fn an_empty_status_beside_a_time_is_asked_about() {
    let status =
        |own: Patient| if own.status == 0 && own.time < 5.0 { String::new() } else { own.status.to_string() };
    let csv =
        USUAL.csv(1, "years,status,risk_5y", |own| format!("{},{},{}", own.time, status(own), own.risk));
    assert!(refusal(&csv, &[]).to_string().contains("What does an empty status mean?"));
    let whole =
        USUAL.csv(1, "years,status,risk_5y", |own| format!("{},{},{}", own.time, own.status, own.risk));
    let ece = |cx: Context| crate::common::value(&cx, "calibration.ece");
    assert_near(ece(context(&csv, &[("empty-outcome", "negative")])), ece(context(&whole, &[])), 1e-12);
}

#[test]
fn another_kind_of_death_is_not_censoring() {
    for other in
        ["Non-CV death", "death without relapse", "Death in remission", "Died progression-free", "Dead NED"]
    {
        let csv = file(COMPETING, &format!("years:years, status:no event/relapse/{other}, risk_5y:risk"));
        assert!(is_right(&context(&csv, &[("positive", "relapse")]), COMPETING), "{other}");
    }
}

#[test]
fn a_flag_that_never_comes_with_the_event_is_asked_about() {
    let csv = file(COMPETING, "years:years, event:0/1/0, nrm:0/0/1, risk_5y:risk");
    assert!(refusal(&csv, &[]).to_string().contains("Some rows have “nrm”"));
    assert!(is_right(&context(&csv, &[("competing", "nrm")]), COMPETING));
}

#[test]
fn a_horizon_may_be_a_word_or_have_an_underscore_for_its_point() {
    let csv = file(USUAL, "years:years, status:0/1, one_year_risk:early, five_year_risk:risk");
    let cx = context(&csv, &[("horizon", "5")]);
    assert!(is_right(&cx, USUAL) && cx.models().len() == 1);
    let asked = refusal(&file(USUAL, "months:months, status:0/1, risk_2_5y:risk"), &[]);
    let horizons = asked.choices().iter().flat_map(|own| &own.settings).filter(|own| own.0 == "horizon");
    assert_eq!(horizons.map(|own| own.1.as_str()).collect_vec(), ["30", "60"]);
}

#[test]
fn a_status_may_have_the_name_of_any_outcome() {
    for names in ["duration:years, outcome", "diff_days:days, observed", "time:years, label"] {
        let csv = file(USUAL, &format!("{names}:0/1, risk_5y:risk"));
        assert!(is_answerable(&csv, &[], USUAL, 2), "{names}");
    }
    // Any other length of time shows by the events' shorter times, where a study ends.
    let line = |own: Patient| {
        format!("{},{},{}", own.time.min(8.0), u8::from(own.status == 1 && own.time < 8.0), own.risk)
    };
    let csv = Cohort { leaving: 0.02, ..USUAL }.csv(1, "tenure,y_true,risk_5y", line);
    assert!(refusal(&csv, &[]).to_string().contains("look like censored"));
}

#[test]
fn a_reason_for_leaving_that_tells_of_deaths_is_asked_about() {
    let csv = file(COMPETING, "years:years, event:0/1/0, exit_reason:End of study/Event/Death, risk_5y:risk");
    assert!(refusal(&csv, &[]).to_string().contains("“exit_reason” tells apart"));
}

#[test]
fn censoring_that_follows_the_risk_raises_no_alarm() {
    let line = |own: Patient| {
        let leaves = -own.noise[0].ln() / (1.2 * own.risk * own.risk);
        format!("{},{},{}", own.time.min(leaves), u8::from(own.status == 1 && own.time < leaves), own.risk)
    };
    let cx =
        context(&Cohort { rows: 6000, leaving: 0.001, ..USUAL }.csv(1, "years,status,risk_5y", line), &[]);
    assert!(crate::common::words(&cx, plumbline::view::Tab::Overview).contains("censored more often"));
    assert!(!plumbline::report::calibration::overall(&cx).unwrap().is_miscalibrated());
}

#[test]
fn a_status_that_is_named_for_having_no_event_is_not_read_backwards() {
    for name in ["event_free", "relapse_free", "no_event"] {
        let csv = file(USUAL, &format!("years:years, {name}:1/0, surv_5y:survival"));
        assert!(refusal(&csv, &[]).to_string().contains("means that a row was censored"), "{name}");
        assert!(is_answerable(&csv, &[], USUAL, 2), "{name}");
    }
}

#[test]
fn a_fallback_risk_is_tested_alone() {
    let line = |own: Patient| {
        format!(
            "{},{},{}",
            own.time,
            own.status,
            if own.risk > 0.75 && own.row.is_multiple_of(2) { 0.25 } else { own.risk }
        )
    };
    let cx = context(&Cohort { rows: 8000, ..USUAL }.csv(1, "years,status,risk_5y", line), &[]);
    assert!(plumbline::report::calibration::overall(&cx).unwrap().is_miscalibrated());
}

#[test]
fn whole_years_are_warned_of() {
    let line = |own: Patient| format!("{},{},{}", own.time.ceil(), own.status, own.risk);
    let cx = context(&USUAL.csv(1, "years,status,risk_5y", line), &[]);
    assert!(cx.predictions.notices.iter().any(|own| own.text.contains("is in whole units")));
}

#[test]
fn a_column_of_horizons_keeps_its_own_unit() {
    assert!(is_right(
        &context(&file(USUAL, "followup_months:months, event:0/1, risk:risk, horizon_years:5"), &[]),
        USUAL
    ));
    let unnamed = file(USUAL, "time:months, event:0/1, risk:risk, horizon_years:5");
    assert!(
        refusal(&unnamed, &[]).to_string().contains("In which unit")
            && is_answerable(&unnamed, &[], USUAL, 1)
    );
}

#[test]
fn several_statuses_can_make_one_event() {
    let observed = |statuses: &str, given: Given| {
        means(&context(&file(COMPETING, &format!("years:years, status:{statuses}, risk_5y:risk")), given))[1]
    };
    assert_near(observed("0/1/2", &[("positive", "1 or 2")]), observed("0/1/1", &[]), 1e-12);
}

#[test]
fn follow_up_as_programs_write_it_is_never_ignored() {
    let ticks = file(USUAL, "duration:milliseconds, event:0/1, risk_5y:risk");
    assert!(
        refusal(&ticks, &[]).choices()[0].label.contains("milliseconds")
            && is_answerable(&ticks, &[], USUAL, 1)
    );
    for time in ["surv_time", "time"] {
        let marked = file(USUAL, &format!("{time}:marked years, event:0/1, risk_5y:risk"));
        assert!(refusal(&marked, &[]).to_string().contains("plain number"));
    }
    for [time, status] in [["ttodead", "dead"], ["tdeath", "death"], ["Beobachtungszeit", "Ereignis"]] {
        assert!(
            is_answerable(&file(USUAL, &format!("{time}:years, {status}:0/1, risk_5y:risk")), &[], USUAL, 1),
            "{time}"
        );
    }
}

#[test]
fn a_cause_or_date_of_death_without_the_event_is_asked_about() {
    for deaths in ["cause_of_death:/Cancer/Other", "death_date://2011-07-28"] {
        let csv = file(COMPETING, &format!("years:years, relapse:0/1/0, {deaths}, risk_5y:risk"));
        assert!(refusal(&csv, &[]).to_string().contains("is filled in for some rows"), "{deaths}");
    }
}
