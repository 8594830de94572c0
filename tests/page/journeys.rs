//! Particular journeys, and the words that the reader gets on the way.

use plumbline::Error;
use plumbline::lab::Link;
use plumbline::page::screen::{self, News, Order, Screen};
use plumbline::page::{Command, Edit, Event, Level, Page, Surroundings, Target};
use plumbline::view::{Panel, Tab};

use crate::browser::*;
use crate::common::{refusal, settings, try_context};

fn with(file: File, pairs: &[(&str, &str)]) -> Browser {
    let mut browser = Browser::at("");
    browser.choose(file);
    browser.settle();
    pairs.iter().for_each(|(key, value)| browser.set(key, value));
    browser.settle();
    browser
}

#[track_caller]
fn assert_shows(browser: &Browser, file: File, pairs: &[(&str, &str)]) {
    let screen = &browser.page.desk(Target::Report).expect("a report").screen;
    assert_eq!(screen.outline().summary.reading, stamp(file.content, &settings(pairs)));
    assert!(browser.page.is_complete());
}

fn words(browser: &Browser) -> String {
    browser.page.messages().iter().map(|message| format!("{}: {}\n", message.title, message.text)).collect()
}

fn press(browser: &mut Browser, label: &str) {
    let mut buttons = browser.page.messages().into_iter().flat_map(|message| message.buttons);
    browser.obey(buttons.find(|button| button.0 == label).expect("the button is on offer").1);
    browser.settle();
}

fn back(browser: &mut Browser) {
    browser.go_to(browser.at - 1);
    browser.settle();
}

#[test]
fn cancel_after_reading_keeps_the_last_report() {
    let mut browser = with(LOANS, &[("bins", "5")]);
    browser.choose(NAMESAKE);
    // It has been read and accepted, and its first step has begun.
    assert!((0..3).all(|_| browser.hear(1)));
    browser.obey(Command::Cancel);
    browser.settle();
    assert_shows(&browser, LOANS, &[("bins", "5")]);
    assert_eq!(words(&browser), "loans.csv was not opened: The earlier report is still on screen.\n");
    press(&mut browser, "Carry on");
    assert_shows(&browser, NAMESAKE, &[]);
}

#[test]
fn cancel_says_which_change_was_not_applied_or_which_panels_are_old() {
    let mut browser = with(LOANS, &[]);
    browser.set("bins", "5");
    browser.obey(Command::Cancel);
    assert_shows(&browser, LOANS, &[]);
    assert!(words(&browser).starts_with("Stopped, so the change to “bins” was not applied"));

    browser.settle();
    browser.set("bins", "6");
    assert!((0..3).all(|_| browser.hear(0)));
    browser.obey(Command::Cancel);
    let entries = browser.page.desk(Target::Report).unwrap().screen.entries();
    assert_eq!(entries.iter().map(|entry| entry.is_stale).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!(words(&browser), "Stopped before the end: The faded panels are out of date.\n");
    press(&mut browser, "Carry on");
    assert_shows(&browser, LOANS, &[("bins", "6")]);
}

#[test]
fn back_tells_two_files_of_one_name_apart() {
    let mut browser = with(LOANS, &[("bins", "5")]);
    browser.choose(NAMESAKE);
    browser.settle();
    assert_shows(&browser, NAMESAKE, &[]);
    back(&mut browser);
    assert_shows(&browser, LOANS, &[("bins", "5")]);
}

#[test]
fn a_file_that_is_opened_again_after_another_has_its_settings() {
    let mut browser = with(LOANS, &[("bins", "5")]);
    for file in [NAMESAKE, LOANS] {
        browser.choose(file);
        browser.settle();
    }
    assert_shows(&browser, LOANS, &[("bins", "5")]);
}

#[test]
fn back_changes_the_tab_and_keeps_the_settings() {
    let mut browser = with(LOANS, &[]);
    browser.open_tab(Tab::Calibration);
    browser.set("bins", "5");
    browser.settle();
    back(&mut browser);
    assert_shows(&browser, LOANS, &[("bins", "5")]);
    assert_eq!(browser.entries[browser.at].0, "file=loans.csv&bins=5");
}

#[test]
fn back_from_a_link_gives_the_settings_from_before_it() {
    let mut browser = Browser::at("sample=credit&bins=5");
    browser.settle();
    browser.follow("sample=credit&bins=9");
    browser.settle();
    assert_eq!(browser.page.view(Target::Report).unwrap().settings.raw("bins"), ["9"]);
    back(&mut browser);
    assert_eq!(browser.page.view(Target::Report).unwrap().settings.raw("bins"), ["5"]);
}

#[test]
fn a_refused_file_does_not_displace_the_good_one() {
    let mut browser = with(LOANS, &[("bins", "5")]);
    browser.choose(DOUBTFUL);
    browser.settle();
    assert!(words(&browser).starts_with("doubtful.csv needs an answer from you"));
    browser.follow("sample=credit");
    browser.settle();
    back(&mut browser);
    assert_shows(&browser, LOANS, &[("bins", "5")]);
}

#[test]
fn a_file_names_the_one_whose_loading_it_ended() {
    for file in [DOUBTFUL, NAMESAKE] {
        let mut browser = with(LOANS, &[]);
        browser.choose(RENAMED);
        browser.choose(file);
        browser.settle();
        assert!(words(&browser).contains("copy.csv, which was still loading, was not opened"));
    }
}

#[test]
fn after_a_reload_a_file_is_known_by_its_content() {
    let reopened = |file| {
        let mut browser = with(LOANS, &[("bins", "5")]);
        browser.reload();
        assert!(words(&browser).contains("Open loans.csv again"));
        browser.choose(file);
        browser.settle();
        browser
    };
    assert_shows(&reopened(RENAMED), LOANS, &[("bins", "5")]);
    let mut browser = reopened(NAMESAKE);
    assert_shows(&browser, NAMESAKE, &[]);
    assert!(words(&browser).contains("the name of the last one but other content"));
    press(&mut browser, "Use the earlier settings");
    assert_shows(&browser, NAMESAKE, &[("bins", "5")]);
}

#[test]
fn a_refusal_keeps_the_change_made_just_before_it() {
    let mut browser = with(LOANS, &[("bins", "5"), ("seed", BAD_SEED)]);
    assert_shows(&browser, LOANS, &[("bins", "5")]);
    assert_eq!(words(&browser), "The change to “seed” was not applied: Unlucky.\n");
    browser.open_tab(Tab::Subgroups);
    assert_eq!(words(&browser), "");
}

#[test]
fn another_outcome_clears_the_positive_class_unless_both_are_chosen() {
    let mut browser = with(LOANS, &[("outcome", "y"), ("positive", "0"), ("outcome", "late")]);
    assert_shows(&browser, LOANS, &[("outcome", "late")]);
    assert!(words(&browser).contains("The positive class, “0”, was cleared"));
    browser.set("positive", "0");
    let both = [("outcome".into(), "y".into()), ("positive".into(), "0".into())];
    browser.obey(Command::Edit(Target::Report, Edit::new(&both, None)));
    browser.settle();
    assert_shows(&browser, LOANS, &[("outcome", "y"), ("positive", "0")]);
}

#[test]
fn a_warning_limit_above_the_critical_one_is_refused_with_ways_out() {
    let csv = "probability,outcome\n0.2,0\n0.9,1\n";
    let error = refusal(csv, &[("ece-warning", "0.2")]);
    assert_eq!(error.to_string(), "“ece-warning” (0.2) must not be above “ece-critical” (0.1).");
    assert_eq!(error.choices().len(), 2);
    for choice in error.choices() {
        let pairs: Vec<_> =
            choice.settings.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        assert!(try_context(csv, &pairs).is_ok(), "{choice:?}");
    }
}

#[test]
fn unticking_the_only_prediction_is_not_blamed_on_the_file() {
    let rows: String = (0..40).map(|row| format!("0.{},{}\n", 1 + row % 8, u8::from(row % 8 > 3))).collect();
    let error = refusal(&format!("probability,outcome\n{rows}"), &[("probability", "")]);
    assert!(error.to_string().starts_with("No column is chosen for “probability”"), "{error}");
    assert_eq!(error.choices()[0].settings, [("probability".into(), "probability".into())]);
}

#[test]
fn a_suspended_page_rests_and_then_finishes_its_work() {
    let mut browser = with(LOANS, &[]);
    browser.set("bins", "5");
    browser.obey(Command::Suspend);
    browser.settle();
    assert_eq!((browser.rests, browser.page.stage(), browser.page.is_complete()), (1, None, false));
    browser.obey(Command::Screen(Target::Report, screen::Command::Resume));
    browser.settle();
    assert_shows(&browser, LOANS, &[("bins", "5")]);
}

#[test]
fn a_framing_page_cannot_steer_the_readers_file_by_the_fragment() {
    let mut browser = Browser::at("");
    browser.page = Page::new(Surroundings { is_framed: true, ..Surroundings::default() });
    browser.choose(LOANS);
    browser.settle();
    browser.send(Event::Navigated("file=loans.csv&where=region%3Dwest".into(), None));
    browser.settle();
    assert_shows(&browser, LOANS, &[]);
    assert_eq!(browser.entries.iter().map(|entry| &entry.0).collect::<Vec<_>>(), ["file=loans.csv"]);
}

#[test]
fn the_lab_returns_to_an_unfinished_experiment_after_a_bad_value() {
    let run = |order| match order {
        Some(Order::Run(ticket)) => ticket,
        order => panic!("{order:?}"),
    };
    let (mut screen, good) = (Screen::default(), Link::parse("experiment=guarantee"));
    let ticket = run(screen.obey(screen::Command::Show(good.clone())));
    screen.hear(&ticket, News::Accepted(good.clone(), "guarantee".into()));
    screen.hear(&ticket, News::Panels(vec![Panel::new("redraws", "")]));
    let ticket = run(screen.obey(screen::Command::Show(good.clone().with("rows", "3"))));
    assert_eq!(run(screen.hear(&ticket, News::Refused(Error::new("Too few.")))).study, good);
    let message = screen.message().unwrap();
    assert_eq!((message.level, &*message.title), (Level::Problem, "The change to “rows” was not applied"));
}

#[test]
fn going_back_during_a_load_says_that_the_file_was_not_opened() {
    let mut browser = with(LOANS, &[]);
    browser.open_tab(Tab::Calibration);
    browser.settle();
    browser.choose(RENAMED);
    browser.go_to(1);
    browser.settle();
    assert!(browser.page.messages().iter().any(|message| message.text.contains("was not opened")));
}

#[test]
fn a_cancelled_change_leaves_the_draft_but_can_be_carried_on() {
    let mut browser = with(LOANS, &[]);
    browser.set("bins", "5");
    browser.obey(Command::Cancel);
    assert_eq!(browser.page.view(Target::Draft), browser.page.view(Target::Report));
    browser.obey(Command::Screen(Target::Draft, screen::Command::CarryOn));
    browser.settle();
    assert_shows(&browser, LOANS, &[("bins", "5")]);
}
