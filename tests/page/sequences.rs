//! Random sequences of all that a reader and a worker can do, with two invariants checked after every step:
//! what is on screen belongs to the file and settings named above it, or is marked as stale; and nothing that
//! was opened or set is lost without a word.

use std::collections::BTreeMap;

use plumbline::export::share::{Address, Source};
use plumbline::page::{Command, Edit, Level, Message, Target, screen};
use plumbline::settings::Settings;
use plumbline::stats::random::{Generator, generator};
use plumbline::view::Tab;
use rand::RngExt;

use crate::browser::*;

const SEQUENCES: u64 = 10_000;
const STEPS: usize = 60;

const FILES: [File; 6] = [LOANS, LOANS, NAMESAKE, RENAMED, UNREADABLE, DOUBTFUL];
const TABS: [Tab; 3] = [Tab::Overview, Tab::Calibration, Tab::Subgroups];
const LINKS: [&str; 7] = [
    "",
    "sample=credit",
    "sample=credit&tab=subgroups&bins=7",
    "sample=credit&seed=13",
    "sample=absent",
    "bins=many",
    "file=loans.csv&bins=9",
];
const SETTINGS: [(&str, &str); 12] = [
    ("bins", "5"),
    ("bins", "20"),
    ("bins", ""),
    ("bins", "many"),
    ("seed", "2"),
    ("seed", BAD_SEED),
    ("where", "region=north"),
    ("where", "age=30..40"),
    ("where", ""),
    ("outcome", "y"),
    ("outcome", "late"),
    ("positive", "yes"),
];

#[derive(Clone, Debug)]
enum Action {
    Choose(File),
    Follow(&'static str),
    /// Back or Forward, to this entry.
    Traverse(usize),
    Reload,
    Press(Command),
    Hear(usize),
    Kill(usize),
}

fn pick<T: Clone>(random: &mut Generator, items: &[T]) -> T {
    items[random.random_range(0..items.len())].clone()
}

fn draw(random: &mut Generator, browser: &Browser) -> Action {
    let messages = browser.page.messages().into_iter();
    let buttons: Vec<Command> =
        messages.flat_map(|one| one.buttons.into_iter().map(|button| button.1).chain(one.dismiss)).collect();
    let (key, value) = pick(random, &SETTINGS);
    let edit = Edit::new(&[(key.into(), value.into())], None);
    match random.random_range(0..100) {
        0..6 => Action::Choose(pick(random, &FILES)),
        6..9 => Action::Follow(pick(random, &LINKS)),
        9..14 => Action::Traverse(browser.at.saturating_sub(random.random_range(1..3))),
        14..16 => Action::Traverse((browser.at + 1).min(browser.entries.len() - 1)),
        16 => Action::Reload,
        17..26 => Action::Press(Command::Edit(Target::Report, edit)),
        26..29 => Action::Press(Command::Edit(browser.page.draft(), edit)),
        29..34 => Action::Press(Command::Edit(Target::Report, Edit::new(&[], Some(pick(random, &TABS))))),
        34..38 if browser.page.stage().is_some() => Action::Press(Command::Cancel),
        38..44 if !buttons.is_empty() => Action::Press(pick(random, &buttons)),
        44 => Action::Press(Command::Suspend),
        45..47 => Action::Press(Command::Screen(Target::Report, screen::Command::Resume)),
        47..49 => Action::Kill(random.random_range(0..2)),
        _ => Action::Hear(random.random_range(0..browser.workers.len().max(1))),
    }
}

fn perform(browser: &mut Browser, action: &Action) {
    match action.clone() {
        Action::Choose(file) => browser.choose(file),
        Action::Follow(fragment) => browser.follow(fragment),
        Action::Traverse(entry) => browser.go_to(entry),
        Action::Reload => browser.reload(),
        Action::Press(command) => browser.obey(command),
        Action::Hear(worker) => drop(browser.hear(worker)),
        Action::Kill(worker) => browser.kill(worker),
    }
}

macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            return Err(format!($($reason)*));
        }
    };
}

fn check_screen(browser: &Browser) -> Result<(), String> {
    let page = &browser.page;
    let (Some(desk), Some(file)) = (page.desk(Target::Report), browser.file(Target::Report)) else {
        return Ok(());
    };
    let (screen, messages) = (&desk.screen, page.messages());
    let shown = screen.shown().ok_or("a report with nothing shown")?;
    require!(desk.loaded.name == file.name, "the heading names another file");
    require!(screen.outline().summary.reading == stamp(file.content, &shown.settings), "a stale summary");
    let (due, entries) = (panels(file.content, shown), screen.entries());
    for entry in &entries {
        require!(
            entry.is_stale || due.contains(&entry.panel),
            "{:?} passes for {shown:?}",
            entry.panel.title
        );
        let is_of_file = entry.panel.title.starts_with(&format!("{} [", file.content));
        require!(
            is_of_file && entry.panel.title.ends_with(&format!("{:?}", shown.tab)),
            "a panel of elsewhere"
        );
    }
    let is_whole =
        entries.iter().map(|entry| &*entry.panel).eq(&due) && entries.iter().all(|one| !one.is_stale);
    require!(is_whole || !page.is_complete(), "an unfinished tab passes for complete");
    let is_explained = screen.running().is_some() || screen.message().is_some();
    require!(is_whole || is_explained, "an unfinished tab, and no word of it");

    let (fragment, mark) = &browser.entries[browser.at];
    let is_named = Address::parse(fragment).is_ok_and(|address| {
        let source = if file.content == "credit" {
            Source::Sample("credit".into())
        } else {
            Source::File(file.name.into())
        };
        (address.source, &address.settings, address.tab.unwrap_or_default())
            == (source, &shown.settings, shown.tab)
    });
    let is_marked = mark
        .as_ref()
        .is_some_and(|mark| file.content == "credit" || mark.to_string().ends_with(file.content));
    let is_failure_shown =
        messages.iter().any(|message| is_about_incoming(message) && message.level == Level::Problem);
    let is_moving =
        page.reading().is_some() || page.desk(Target::Incoming).is_some() || screen.pending().is_some();
    require!(
        is_named && is_marked || is_moving || is_failure_shown,
        "the address is {fragment}, over {shown:?}"
    );
    Ok(())
}

fn is_about_incoming(message: &Message<Command>) -> bool {
    matches!(message.dismiss, Some(Command::Screen(Target::Incoming, _)))
}

/// What the reader has a right to expect, worked out from their actions alone.
#[derive(Default)]
struct Ledger {
    /// The content and the last settings of each visit, by the mark of its history entries.
    visits: BTreeMap<String, (&'static str, Settings)>,
    /// The file that was chosen last, until it is on screen or the reader has been told why not.
    chosen: Option<File>,
    /// What Back or Forward must bring.
    returning: Option<(&'static str, Settings)>,
    returns: usize,
    words: usize,
}

/// The report before a step.
struct Before {
    file: Option<File>,
    data: Option<plumbline::page::Data>,
    settings: Settings,
    mark: Option<String>,
}

fn wanted(browser: &Browser, target: Target) -> Settings {
    browser.page.view(target).map(|view| view.settings.clone()).unwrap_or_default()
}

impl Before {
    fn new(browser: &Browser, mark: Option<String>) -> Self {
        let (file, data) =
            (browser.file(Target::Report), browser.page.desk(Target::Report).map(|desk| desk.data));
        Self { file, data, settings: wanted(browser, Target::Report), mark }
    }
}

impl Ledger {
    fn check(&mut self, browser: &Browser, action: &Action, before: &Before) -> Result<(), String> {
        match action {
            Action::Choose(file) => (self.chosen, self.returning) = (Some(*file), None),
            Action::Follow(_) => (self.chosen, self.returning) = (None, None),
            Action::Reload => *self = Self { returns: self.returns, words: self.words, ..Self::default() },
            Action::Traverse(entry) => {
                let mark = browser.entries.get(*entry).and_then(|entry| entry.1.as_ref());
                (self.chosen, self.returning) =
                    (None, mark.and_then(|mark| self.visits.get(&mark.to_string()).cloned()));
            }
            _ => {}
        }
        self.check_files(browser, before)?;
        self.check_return(browser, action)?;
        let is_same_report = browser.page.desk(Target::Report).map(|desk| desk.data) == before.data;
        match action {
            Action::Follow(_) | Action::Traverse(_) | Action::Reload => Ok(()),
            _ if is_same_report && before.file.is_some() => self.check_settings(browser, action, before),
            _ => check_successor(browser, before),
        }
    }

    fn check_files(&mut self, browser: &Browser, before: &Before) -> Result<(), String> {
        let Some(file) = self.chosen else { return Ok(()) };
        let page = &browser.page;
        let has_arrived = page.desk(Target::Report).map(|desk| desk.data) != before.data;
        if has_arrived {
            require!(browser.file(Target::Report) == Some(file), "{file:?} was chosen, and another came");
            self.chosen = None;
        } else if page.messages().iter().any(is_about_incoming) {
            self.chosen = None;
        } else {
            require!(page.is_working() && page.stage().is_some(), "{file:?} was dropped without a word");
        }
        Ok(())
    }

    fn check_return(&mut self, browser: &Browser, action: &Action) -> Result<(), String> {
        let Some((content, settings)) = self.returning.take() else { return Ok(()) };
        if browser.page.reading().is_some() {
            self.returning = Some((content, settings));
        } else if !matches!(action, Action::Kill(_) | Action::Press(Command::Cancel)) {
            let target =
                if browser.file(Target::Incoming).is_some() { Target::Incoming } else { Target::Report };
            let found = (browser.file(target).map(|file| file.content), wanted(browser, target));
            require!(
                found == (Some(content), settings.clone()),
                "Back gave {found:?}, not {content} {settings:?}"
            );
            self.returns += 1;
        }
        Ok(())
    }

    /// Each setting is as it was, or as the reader has just set it, or a message speaks of it.
    fn check_settings(&mut self, browser: &Browser, action: &Action, before: &Before) -> Result<(), String> {
        let mut expected = Ok(before.settings.clone());
        match action {
            Action::Press(Command::Edit(Target::Report, edit)) => {
                let pairs = edit.settings.iter().map(|(key, values)| (key, &values[0]));
                expected = before.settings.with(pairs);
            }
            // These put in force a whole view, which the reader has before them.
            Action::Press(
                Command::Edit(Target::Draft, _)
                | Command::Screen(
                    Target::Report | Target::Draft,
                    screen::Command::Show(_) | screen::Command::CarryOn,
                ),
            ) => return Ok(()),
            _ => {}
        }
        let (now, messages) = (wanted(browser, Target::Report), browser.page.messages());
        let says =
            |words: &str| messages.iter().any(|one| one.title.contains(words) || one.text.contains(words));
        let Ok(expected) = expected else {
            require!(
                now == before.settings && says("cannot be “many”"),
                "a bad value went by without a word"
            );
            return Ok(());
        };
        for (key, _) in SETTINGS.iter().filter(|(key, _)| now.raw(key) != expected.raw(key)) {
            let is_told = says(&format!("“{key}”")) || *key == "positive" && says("positive class");
            // Then "Try again" brings it all back, or a later request for this key is what the message is on.
            let draft = wanted(browser, Target::Draft);
            let is_held =
                says("did not finish") || draft.raw(key) != expected.raw(key) && says("not applied");
            require!(is_told || is_held, "{key} went from {expected:?} to {now:?} under {messages:?}");
            self.words += 1;
        }
        Ok(())
    }
}

/// A report that another has replaced is a step back in the history.
fn check_successor(browser: &Browser, before: &Before) -> Result<(), String> {
    require!(before.file.is_none() || browser.file(Target::Report).is_some(), "the report is gone");
    let Some(mark) = before.mark.as_ref().filter(|_| before.file.is_some()) else { return Ok(()) };
    let is_listed =
        browser.entries.iter().any(|entry| entry.1.as_ref().is_some_and(|own| own.to_string() == *mark));
    require!(is_listed, "the history has no way back to {:?}", before.file);
    Ok(())
}

fn run(seed: u64, ledger: &mut Ledger, log: &mut Vec<Action>) -> Result<(), String> {
    let mut random = generator(seed, "page");
    let mut browser = Browser::at(pick(&mut random, &LINKS));
    // The mark of the visit that the report on screen belongs to, where the address shows that.
    let mut own_mark = None;
    for _ in 0..STEPS {
        let action = draw(&mut random, &browser);
        browser.in_flight = random.random_range(0..4);
        let is_at_home = browser.entries[browser.at].1.as_ref().map(ToString::to_string) == own_mark;
        let before = Before::new(&browser, own_mark.clone().filter(|_| is_at_home));
        let writes = browser.writes;
        log.push(action.clone());
        perform(&mut browser, &action);
        check_screen(&browser)?;
        ledger.check(&browser, &action, &before)?;

        let is_away =
            browser.page.reading().is_some() || browser.page.messages().iter().any(is_about_incoming);
        let has_moved = matches!(action, Action::Follow(_) | Action::Traverse(_) | Action::Reload);
        if browser.writes > writes || has_moved && !is_away {
            own_mark = browser.entries[browser.at].1.as_ref().map(ToString::to_string);
        }
        if let Some((mark, file)) = own_mark.clone().zip(browser.file(Target::Report)) {
            ledger.visits.insert(mark, (file.content, wanted(&browser, Target::Report)));
        }
    }
    browser.obey(Command::Screen(Target::Report, screen::Command::Resume));
    browser.settle();
    require!(browser.page.stage().is_none(), "the page waits for a worker that has nothing more to say");
    check_screen(&browser)
}

#[test]
fn random_sequences_keep_the_screen_true_and_lose_nothing() {
    let (mut returns, mut words) = (0, 0);
    for seed in 0..SEQUENCES {
        let (mut ledger, mut log) = (Ledger::default(), Vec::new());
        if let Err(fault) = run(seed, &mut ledger, &mut log) {
            panic!(
                "seed {seed}: {fault}\n{}",
                log.iter().map(|action| format!("{action:?}\n")).collect::<String>()
            );
        }
        (returns, words) = (returns + ledger.returns, words + ledger.words);
    }
    // The checks were put to work.
    assert!(returns > 2_000 && words > 2_000, "{returns} returns, {words} settings lost with a word");
}
