//! How often sound forecasts are flagged and equal forecasters are told apart. `PLUMBLINE_FILES` sets how many files.

use itertools::Itertools;
use plumbline::report::forecasts::{Standing, ranking};
use plumbline::report::regression::{Flaw, numeric, overall};
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::tails::{binomial_at_least, normal_quantile};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};

use crate::common::context;

fn files() -> u64 {
    std::env::var("PLUMBLINE_FILES").map_or(40, |files| files.parse().unwrap())
}

fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

fn is_flagged(csv: &str, pairs: &[(&str, &str)]) -> bool {
    let cx = context(csv, pairs);
    overall(&cx, numeric(&cx).unwrap()).flaw.is_some()
}

#[track_caller]
fn is_rare(what: &str, alarm: impl Fn(&mut Generator) -> bool) {
    let alarms = (0..files()).filter(|&seed| alarm(&mut generator(seed, what))).count() as u64;
    println!("{what}: {alarms} of {}", files());
    // A rate of just 5% gives so many alarms less than once in twenty runs.
    assert!(binomial_at_least(alarms, files(), 0.05) > 0.05, "{what}: {alarms} of {}", files());
}

/// A draw, from a case's own standard normal.
type World = fn(&mut Generator, f64) -> f64;

const SKEWED: World = |random, case| (3.0 + 0.7 * case + normal(random)).exp();
const COUNTS: World = |random, case| random.sample(Poisson::new((0.7 * case).exp()).unwrap());
const ALIKE: World = |random, _| normal(random).exp();

fn samples(random: &mut Generator, [outcomes, forecasts]: [World; 2], rows: usize, draws: usize) -> String {
    let row = |_| {
        let case = normal(random);
        let y = outcomes(random, case);
        format!("{y:.3},{}", (0..draws).map(|_| format!("{:.3}", forecasts(random, case))).join(","))
    };
    format!(
        "observed,{}\n{}",
        (0..draws).map(|draw| format!("s{draw}")).join(","),
        (0..rows).map(row).join("\n")
    )
}

const AS_DRAWS: &[(&str, &str)] = &[("draw", "s*"), ("outcome", "observed")];

#[test]
fn sound_samples_are_seldom_flagged() {
    is_rare("skewed, 40 draws", |random| is_flagged(&samples(random, [SKEWED; 2], 400, 40), AS_DRAWS));
    is_rare("counts, 20 draws", |random| is_flagged(&samples(random, [COUNTS; 2], 600, 20), AS_DRAWS));
    is_rare("skewed, 4 draws", |random| is_flagged(&samples(random, [SKEWED; 2], 1500, 4), AS_DRAWS));
}

/// Here the draws differ between cases only by chance, so sorting the cases by them would find faults.
#[test]
fn fair_members_are_seldom_flagged() {
    let members = [("member", "s*"), ("outcome", "observed"), ("kind", "number")];
    is_rare("5 members", |random| is_flagged(&samples(random, [ALIKE; 2], 1500, 5), &members));
}

#[test]
fn sound_quantiles_of_counts_are_seldom_flagged() {
    is_rare("quantiles of counts", |random| {
        let row = |_| {
            let mean = (1.0 + 0.7 * normal(random)).exp();
            let quantile = |level: f64| {
                let mut cdf = (0..).scan(((-mean).exp(), 0.0), |(mass, sum), count| {
                    (*sum, *mass) = (*sum + *mass, *mass * mean / f64::from(count + 1));
                    Some(*sum)
                });
                cdf.position(|sum| sum >= level).unwrap()
            };
            format!(
                "{},{}",
                random.sample(Poisson::new(mean).unwrap()),
                [0.05, 0.25, 0.5, 0.75, 0.95].map(quantile).iter().join(",")
            )
        };
        let csv = format!("observed,q05,q25,q50,q75,q95\n{}", (0..800).map(row).join("\n"));
        is_flagged(&csv, &[("quantile", "q*"), ("outcome", "observed")])
    });
}

#[test]
fn faulty_samples_are_flagged() {
    let narrow: World = |random, case| (3.0 + 0.7 * case + 0.6 * normal(random)).exp();
    let low: World = |random, case| random.sample(Poisson::new(0.7 * (0.7 * case).exp()).unwrap());
    for (seed, worlds) in (0..3).cartesian_product([[SKEWED, narrow], [COUNTS, low]]) {
        assert!(is_flagged(&samples(&mut generator(seed, "faulty"), worlds, 800, 20), AS_DRAWS));
    }
}

/// Right forecasts of six random walks, one to four days ahead. Each model sees the last value through its own noise,
/// so all are as good, and errors overlap from day to day.
fn walks(random: &mut Generator, models: &[&str]) -> String {
    let mut csv = "model,location,target_date,horizon,observed,q0.1,q0.5,q0.9\n".to_owned();
    for place in 0..6 {
        let steps = (0..44).map(|_| normal(random)).collect_vec();
        let walk = (1..=44)
            .map(|day| 100.0 + 20.0 * f64::from(place) + steps[..day].iter().sum::<f64>())
            .collect_vec();
        for model in models {
            let seen = walk.iter().map(|value| value + 0.7 * normal(random)).collect_vec();
            for (day, horizon) in (4..44).cartesian_product(1..=4) {
                let quantiles = [0.1, 0.5, 0.9].map(|level| {
                    seen[day - horizon] + (horizon as f64 + 0.49).sqrt() * normal_quantile(level)
                });
                let date = jiff::civil::date(2025, 1, 1) + jiff::Span::new().days(day as i64);
                csv += &format!(
                    "{model},p{place},{date},{horizon},{:.3},{:.3}\n",
                    walk[day],
                    quantiles.iter().format(",")
                );
            }
        }
    }
    csv
}

#[test]
fn sound_forecasts_at_several_horizons_are_seldom_flagged() {
    is_rare("overlapping horizons", |random| is_flagged(&walks(random, &["a"]), &[]));
}

#[test]
fn equal_forecasters_are_seldom_told_apart() {
    let (covered, intervals) = (std::cell::Cell::new(0), 3 * files());
    is_rare("three equal forecasters", |random| {
        let ranking = ranking(&context(&walks(random, &["a", "b", "c"]), &[]));
        let entries = &ranking.as_ref().as_ref().unwrap().entries;
        let ends = entries.iter().map(|own| own.skill.as_ref().unwrap().interval.unwrap());
        covered.set(covered.get() + ends.filter(|(low, high)| (*low..=*high).contains(&1.0)).count() as u64);
        entries.iter().any(|own| own.standing == Standing::Behind)
    });
    println!("intervals of relative skill that hold 1: {} of {intervals}", covered.get());
    assert!(covered.get() * 10 >= intervals * 9);
}

#[test]
fn sound_forecasts_of_random_walks_are_seldom_said_to_have_drifted() {
    use plumbline::report::monitoring::{NextStep, next_step};
    is_rare("random walks", |random| {
        let mut csv = "location,week,horizon,observed,q0.025,q0.25,q0.5,q0.75,q0.975\n".to_owned();
        for location in ["north", "south"] {
            let walk = (0..56)
                .scan(200.0, |level, _| {
                    *level += 5.0 * normal(random);
                    Some(*level)
                })
                .collect_vec();
            for (origin, ahead) in (0..52).cartesian_product(1..=4) {
                let quantile =
                    |level: f64| walk[origin] + 5.0 * (ahead as f64).sqrt() * normal_quantile(level);
                let quantiles = [0.025, 0.25, 0.5, 0.75, 0.975].map(quantile).iter().join(",");
                csv +=
                    &format!("{location},{},{ahead},{},{quantiles}\n", origin + ahead, walk[origin + ahead]);
            }
        }
        next_step(&context(&csv, &[])) != NextStep::Nothing
    });
}

#[test]
fn a_small_team_is_seldom_told_apart_by_luck() {
    is_rare("a team with twelve cases", |random| {
        let mut csv = "model,location,week,horizon,observed,q0.25,q0.5,q0.75\n".to_owned();
        for (location, origin, model) in itertools::iproduct!(0..8, 0..12, ["a", "b", "c"]) {
            let error = 10.0 * normal(random);
            for ahead in (1..=4).filter(|_| model != "a" || location == 0 && origin < 3) {
                let (week, y) = (origin + ahead, f64::from(100 + 7 * location + (origin + ahead) % 5));
                let centre = y + error + normal(random);
                csv += &format!(
                    "{model},L{location},{week},{ahead},{y},{},{centre},{}\n",
                    centre - 7.0,
                    centre + 7.0
                );
            }
        }
        ranking(&context(&csv, &[]))
            .iter()
            .flat_map(|own| &own.entries)
            .any(|own| own.standing == Standing::Behind)
    });
}

#[test]
fn a_twin_that_skips_horizons_is_not_behind() {
    let (mut random, mut csv) =
        (generator(1, "twins"), "model,location,week,horizon,observed,q0.25,q0.5,q0.75\n".to_owned());
    for (location, week) in itertools::iproduct!(0..10, 0..40) {
        let y = 100.0 + 5.0 * normal(&mut random);
        for ahead in 1..=4 {
            let centre = y + normal(&mut random);
            let all = [("a", centre), ("b", centre), ("c", centre + if ahead > 2 { 9.0 } else { 0.5 })];
            for (model, centre) in all.into_iter().filter(|own| own.0 != "b" || ahead <= 2) {
                csv += &format!(
                    "{model},L{location},{week},{ahead},{y},{},{centre},{}\n",
                    centre - 0.67,
                    centre + 0.67
                );
            }
        }
    }
    let ranking = ranking(&context(&csv, &[]));
    let standings = ranking.iter().flat_map(|own| &own.entries).map(|own| own.standing).collect_vec();
    assert_eq!(standings, [Standing::Best, Standing::Close, Standing::Behind]);
}

#[test]
fn series_that_share_their_shocks_are_seldom_flagged() {
    is_rare("twenty walks with common steps", |random| {
        let mut csv = "location,week,horizon,observed,q0.1,q0.5,q0.9\n".to_owned();
        let common = (0..16).map(|_| normal(random)).collect_vec();
        for location in 0..20 {
            let steps = common.iter().map(|shared| (shared + normal(random)) / 2_f64.sqrt());
            let y = steps
                .scan(f64::from(10 * location), |sum, step| {
                    *sum += step;
                    Some(*sum)
                })
                .collect_vec();
            for (origin, ahead) in itertools::iproduct!(0..12, 1..=4) {
                let (last, reach) = (y[origin], normal_quantile(0.9) * (ahead as f64).sqrt());
                csv += &format!(
                    "L{location},{},{ahead},{},{},{last},{}\n",
                    origin + ahead,
                    y[origin + ahead],
                    last - reach,
                    last + reach
                );
            }
        }
        is_flagged(&csv, &[])
    });
}

#[test]
fn a_series_is_seldom_a_weak_group_for_its_overlap() {
    is_rare("ten walks, eight steps ahead", |random| {
        let mut csv = "location,week,horizon,observed,q0.1,q0.5,q0.9\n".to_owned();
        for location in 0..10 {
            let y = (0..48)
                .scan(f64::from(10 * location), |sum, _| {
                    *sum += normal(random);
                    Some(*sum)
                })
                .collect_vec();
            for (origin, ahead) in itertools::iproduct!(0..40, 1..=8) {
                let (last, reach) = (y[origin], normal_quantile(0.9) * (ahead as f64).sqrt());
                csv += &format!(
                    "L{location},{},{ahead},{},{},{last},{}\n",
                    origin + ahead,
                    y[origin + ahead],
                    last - reach,
                    last + reach
                );
            }
        }
        plumbline::report::subgroups::survey(&context(&csv, &[]))
            .iter()
            .any(|all| !all.distinct_failures().is_empty())
    });
}

#[test]
fn few_draws_put_no_model_behind() {
    let (mut random, mut csv) = (generator(1, "draws"), "model,id,sample_id,predicted,observed\n".to_owned());
    for id in 0..1500 {
        let (centre, error) = (5.0 * normal(&mut random), normal(&mut random));
        for (model, draws) in [("few", 5), ("many", 30)] {
            (0..draws).for_each(|draw| {
                csv += &format!(
                    "{model},c{id},{draw},{:.3},{:.3}\n",
                    centre + normal(&mut random),
                    centre + error
                )
            });
        }
    }
    assert!(
        ranking(&context(&csv, &[]))
            .as_ref()
            .as_ref()
            .unwrap()
            .entries
            .iter()
            .all(|own| own.standing != Standing::Behind)
    );
}

#[test]
fn levels_in_single_precision_are_the_levels_meant() {
    use plumbline::stats::Level;
    assert_eq!(
        [0.1_f32, 0.025, 0.975].map(|level| Level::new(level.into())),
        [0.1, 0.025, 0.975].map(Level::new)
    );
    assert_ne!(Level::new(0.100_001), Level::new(0.1));
}

/// Right forecasts of one random walk from one origin, by equally good models.
fn one_path(random: &mut Generator, models: &[&str]) -> String {
    let mut csv = "model,day,horizon,observed,yhat,q0.1,q0.9\n".to_owned();
    let seen = models.iter().map(|_| 100.0 + normal(random)).collect_vec();
    let mut y = 100.0;
    for ahead in 1..=90 {
        y += normal(random);
        let reach = normal_quantile(0.9) * f64::from(ahead + 1).sqrt();
        for (model, last) in models.iter().zip(&seen) {
            let centre = last + 0.01 * f64::from(ahead);
            csv += &format!(
                "{model},{},{ahead},{y},{centre},{},{}\n",
                200 + ahead,
                centre - reach,
                centre + reach
            );
        }
    }
    csv
}

#[test]
fn one_path_shows_neither_a_fault_nor_a_better_model() {
    is_rare("one path", |random| is_flagged(&one_path(random, &["a"]), &[]));
    is_rare("two models of one path", |random| {
        let cx = context(&one_path(random, &["a", "b"]), &[]);
        let comparison = cx.section::<plumbline::report::compare::Comparison>();
        comparison.rivals[0].overall.as_ref().unwrap().tells_apart()
    });
}

#[test]
fn a_shock_to_every_series_on_a_few_dates_is_not_called_a_lasting_fault() {
    is_rare("three dates", |random| {
        let mut csv = "location,horizon,target_end_date,observed,q0.1,q0.5,q0.9\n".to_owned();
        for date in ["2022-01-08", "2022-01-15", "2022-01-22"] {
            let shock = normal(random);
            for place in 0..50 {
                let (centre, reach) = (f64::from(10 * place), normal_quantile(0.9));
                let y = centre + (shock + normal(random)) / 2.0_f64.sqrt();
                csv += &format!("L{place},1,{date},{y},{},{centre},{}\n", centre - reach, centre + reach);
            }
        }
        is_flagged(&csv, &[])
            && !crate::common::words(&context(&csv, &[]), plumbline::view::Tab::Overview)
                .contains("on just 3 dates")
    });
}

#[test]
fn a_horizon_is_counted_in_dates_whatever_its_unit() {
    let lags = |spacing: u32, horizons: [u32; 3]| {
        let date = |day: u32| jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(day);
        let row = |(at, ahead): (u32, u32)| {
            format!(
                "{ahead},{},{},{}.5,{}",
                date(at * spacing),
                500 + at * 7 % 50,
                500 + at * 7 % 50 + at % 3,
                1 + at % 2
            )
        };
        let csv = format!(
            "horizon,target_end_date,observed,predicted,sd\n{}",
            (0..200).cartesian_product(horizons).map(row).join("\n")
        );
        context(&csv, &[]).predictions.overlap().unwrap().lags + 1
    };
    assert_eq!(
        [lags(1, [30, 60, 90]), lags(7, [7, 14, 28]), lags(1, [24, 48, 96]), lags(7, [13, 26, 52])],
        [90, 4, 4, 52]
    );
}

/// Right forecasts of eight series at four horizons. `change` gives a model's centre and outcome from the series and the right ones.
fn weekly(models: &[&str], change: impl Fn(&str, u32, [f64; 2]) -> [f64; 2]) -> String {
    let (mut random, mut csv) =
        (generator(1, "weekly"), "model,location,week,horizon,observed,q0.1,q0.5,q0.9\n".to_owned());
    for (place, week) in (0..8).cartesian_product(0..52) {
        let y = 400.0 + 10.0 * normal(&mut random);
        for (ahead, model) in (1..=4).cartesian_product(models) {
            let [centre, y] = change(model, place, [400.0 + normal(&mut random), y]);
            csv += &format!(
                "{model},L{place},{week},{ahead},{y},{},{centre},{}\n",
                centre - 12.9,
                centre + 12.9
            );
        }
    }
    csv
}

#[test]
fn a_broken_series_does_not_widen_its_own_test() {
    let cx =
        context(&weekly(&["a"], |_, place, [centre, y]| [if place == 5 { y / 2.0 } else { centre }, y]), &[]);
    assert_eq!(crate::common::value(&cx, "subgroups.stands_out location=L5"), 1.0);
}

#[test]
fn a_model_with_other_outcomes_is_not_ranked() {
    let cx = context(
        &weekly(&["a", "b", "c"], |model, place, [centre, y]| {
            [centre, if model == "c" && place > 2 { y - 9.0 } else { y }]
        }),
        &[("model", "model")],
    );
    let found = ranking(&cx);
    let found = found.as_ref().as_ref().unwrap();
    assert_eq!(found.differing, ["c"]);
    assert!(found.entries.iter().all(|own| own.skill.is_ok() == (own.name != "c")));
}

#[test]
fn forecasts_overlap_though_their_dates_are_whole_numbers() {
    type Moments = fn(u32, u32) -> [u32; 2];
    let layouts: [(&str, Moments); 3] = [
        ("cutoff,ds", |at, ahead| [at, at + ahead]),
        ("origin,horizon", |at, ahead| [at, ahead]),
        ("fold,horizon", |at, ahead| [at, ahead]),
    ];
    for (names, moments) in layouts {
        let mut random = generator(1, "counted");
        let mut csv = format!("unique_id,{names},y,q0.1,q0.5,q0.9\n");
        for series in 0..6 {
            let path = (0..50)
                .scan(100.0, |y, _| {
                    *y += normal(&mut random);
                    Some(*y)
                })
                .collect_vec();
            for (at, ahead) in (0..40).cartesian_product(1..=6) {
                let (centre, reach) = (path[at as usize], 1.28 * f64::from(ahead).sqrt());
                csv += &format!(
                    "H{series},{},{},{},{centre},{}\n",
                    moments(at, ahead).iter().join(","),
                    path[(at + ahead) as usize],
                    centre - reach,
                    centre + reach
                );
            }
        }
        assert_eq!(context(&csv, &[]).predictions.overlap().map(|own| own.lags), Some(5), "{names}");
    }
}

#[test]
fn a_quarter_of_few_series_is_seldom_flagged() {
    is_rare("a quarter of a hundred walks from one origin", |random| {
        let mut csv = String::from("unique_id,horizon,y,q0.025,q0.1,q0.5,q0.9,q0.975\n");
        for series in 0..100 {
            let start = 100.0 + 20.0 * normal(random);
            let mut y = start;
            for step in 1..=12 {
                y += normal(random);
                let quantiles = [0.025, 0.1, 0.5, 0.9, 0.975]
                    .map(|level| start + f64::from(step).sqrt() * normal_quantile(level));
                csv += &format!("s{series},{step},{y},{}\n", quantiles.iter().join(","));
            }
        }
        let cx = context(&csv, &[]);
        matches!(overall(&cx, numeric(&cx).unwrap()).flaw, Some(Flaw::Part(..)))
    });
}
