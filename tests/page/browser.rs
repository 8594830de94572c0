//! A browser and its workers, simulated. Every outline and panel says what it was computed from.

use std::collections::VecDeque;

use plumbline::export::share::Source;
use plumbline::page::screen::{News, Order, Ticket};
use plumbline::page::*;
use plumbline::settings::Settings;
use plumbline::view::{Panel, Stage, Tab};
use plumbline::{Choice, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct File {
    pub name: &'static str,
    pub content: &'static str,
}

pub const LOANS: File = File { name: "loans.csv", content: "loans" };
pub const NAMESAKE: File = File { name: "loans.csv", content: "newer loans" };
pub const RENAMED: File = File { name: "copy.csv", content: "loans" };
pub const UNREADABLE: File = File { name: "photo.png", content: "unreadable" };
/// It gives a report only once `outcome` is set.
pub const DOUBTFUL: File = File { name: "doubtful.csv", content: "doubtful" };

/// The workers refuse this value of `seed`, which is valid in itself.
pub const BAD_SEED: &str = "13";

pub struct Worker {
    pub data: Data,
    pub file: File,
    is_loaded: bool,
    /// What it is still to say.
    script: VecDeque<(Ticket<View>, News<View>)>,
}

pub struct Browser {
    pub page: Page<File>,
    pub entries: Vec<(String, Option<Mark>)>,
    pub at: usize,
    pub workers: Vec<Worker>,
    /// How many messages of an overtaken run are already on their way.
    pub in_flight: usize,
    pub rests: usize,
    /// How often the page has written the history.
    pub writes: usize,
    loads: u64,
}

pub fn stamp(content: &str, settings: &Settings) -> String {
    format!("{content} {:?}", settings.pairs())
}

/// Which panels a tab has depends on the settings, as it does in a report.
pub fn panels(content: &str, view: &View) -> Vec<Panel> {
    let ids = ["verdict", "detail", "extra"].into_iter().take(3 - view.settings.pairs().len() % 2);
    ids.map(|id| Panel::new(id, format!("{} {:?}", stamp(content, &view.settings), view.tab))).collect()
}

fn script(content: &str, view: &View) -> Vec<News<View>> {
    if view.settings.raw("seed") == [BAD_SEED] {
        return vec![News::Refused(Error::new("Unlucky."))];
    }
    if content == DOUBTFUL.content && view.settings.raw("outcome").is_empty() {
        let question = Error::new("Which outcome?").with_choices([Choice::new("Use y", [("outcome", "y")])]);
        return vec![News::Refused(question)];
    }
    let mut outline = Outline { tab: view.tab, ..Outline::default() };
    outline.summary.reading = stamp(content, &view.settings);
    let steps = panels(content, view).into_iter();
    let steps = steps.flat_map(|panel| [News::Stage(Stage::new("Working")), News::Panels(vec![panel])]);
    [News::Accepted(view.clone(), outline)].into_iter().chain(steps).chain([News::Finished]).collect()
}

impl Browser {
    pub fn at(fragment: &str) -> Self {
        let (page, entries) = (Page::new(Surroundings::default()), vec![(fragment.into(), None)]);
        let mut browser =
            Self { page, entries, at: 0, workers: Vec::new(), in_flight: 0, rests: 0, writes: 0, loads: 0 };
        browser.reload();
        browser
    }

    pub fn reload(&mut self) {
        self.loads += 1;
        self.page = Page::new(Surroundings { first_id: self.loads << 32, ..Surroundings::default() });
        self.go_to(self.at);
    }

    pub fn go_to(&mut self, entry: usize) {
        self.at = entry;
        let (fragment, mark) = self.entries[entry].clone();
        self.send(Event::Navigated(fragment, mark.and_then(|mark| Mark::parse(&mark.to_string()))));
    }

    pub fn follow(&mut self, fragment: &str) {
        self.push((fragment.into(), None));
        self.go_to(self.at);
    }

    fn push(&mut self, entry: (String, Option<Mark>)) {
        self.at += 1;
        self.entries.splice(self.at.., [entry]);
    }

    pub fn choose(&mut self, file: File) {
        self.send(Event::Chosen(file.name.into(), file));
    }

    pub fn obey(&mut self, command: Command) {
        self.send(Event::Command(command));
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.obey(Command::Edit(Target::Report, Edit::new(&[(key.into(), value.into())], None)));
    }

    pub fn open_tab(&mut self, tab: Tab) {
        self.obey(Command::Edit(Target::Report, Edit::new(&[], Some(tab))));
    }

    pub fn send(&mut self, event: Event<File>) {
        for effect in self.page.step(event) {
            match effect {
                Effect::Load { data, source, files, .. } => {
                    let file = match source {
                        Source::Sample(key) if key == "credit" => {
                            File { name: "credit.csv", content: "credit" }
                        }
                        Source::Sample(_) => UNREADABLE,
                        _ => files.expect("only samples open without files"),
                    };
                    self.workers.push(Worker { data, file, is_loaded: false, script: VecDeque::new() });
                }
                Effect::Order(data, order) => self.order(data, order),
                Effect::Record { fragment, mark, is_step } => {
                    self.writes += 1;
                    if is_step {
                        self.push((fragment, mark))
                    } else {
                        self.entries[self.at] = (fragment, mark)
                    }
                }
                Effect::Rest(_) => self.rests += 1,
                Effect::Leave(_) | Effect::Arrive | Effect::PickFile => {}
            }
        }
        self.workers.retain(|worker| self.page.uses(worker.data));
    }

    fn order(&mut self, data: Data, order: Order<View>) {
        let worker = self.workers.iter_mut().find(|worker| worker.data == data).expect("it has a worker");
        // A run that is cut short still ends as any other does.
        let cut = worker.script.drain(self.in_flight.min(worker.script.len())..).collect::<Vec<_>>();
        worker.script.extend(cut.into_iter().filter(|(_, news)| matches!(news, News::Finished)));
        if let Order::Run(ticket) = order {
            let news = script(worker.file.content, &ticket.study).into_iter();
            worker.script.extend(news.map(|news| (ticket.clone(), news)));
        }
    }

    /// Delivers this worker's next message, if it has one.
    pub fn hear(&mut self, index: usize) -> bool {
        let Some(worker) = self.workers.get_mut(index) else { return false };
        let (data, File { name, content }) = (worker.data, worker.file);
        let event = match (std::mem::replace(&mut worker.is_loaded, true), worker.script.pop_front()) {
            (false, _) if worker.file == UNREADABLE => Event::Loaded(data, Err(Error::new("No table."))),
            (false, _) => {
                let loaded = Loaded { name: name.into(), fingerprint: content.into(), ..Loaded::default() };
                Event::Loaded(data, Ok((loaded, Provenance::NotAsked)))
            }
            (true, Some((ticket, news))) => Event::Heard(data, ticket, news),
            (true, None) => return false,
        };
        self.send(event);
        true
    }

    /// Ends a worker in the middle of whatever it is doing.
    pub fn kill(&mut self, index: usize) {
        let Some(worker) = self.workers.get_mut(index) else { return };
        let (data, error) = (worker.data, Error::new("Out of memory."));
        if !worker.is_loaded {
            return self.send(Event::Loaded(data, Err(error)));
        }
        for (ticket, _) in std::mem::take(&mut worker.script) {
            self.send(Event::Heard(data, ticket, News::Died(error.clone())));
        }
    }

    pub fn settle(&mut self) {
        while self.hear(0) || self.hear(1) {}
    }

    /// The file that a desk's worker really holds.
    pub fn file(&self, target: Target) -> Option<File> {
        let data = self.page.desk(target)?.data;
        self.workers.iter().find(|worker| worker.data == data).map(|worker| worker.file)
    }
}
