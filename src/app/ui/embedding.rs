//! What the Embed dialogs of the dashboard and the Lab both ask: what to show, how, and what readers may change.

use leptos::prelude::*;
use plumbline::export::share::{Address, Staging};
use plumbline::view::Block;

use super::{Panels, form, keyed};

/// For hosts that do not listen for the frame's own height.
const CHART_HEIGHT: u32 = 760;
const TAB_HEIGHT: u32 = 900;
/// Sets a panel's id apart from a chart's in the list of what to show.
const PANEL: &str = "panel ";

/// A value and its label.
type Pair = (String, String);

#[derive(Clone, Copy, Default)]
pub struct Embedding {
    panels: Panels,
    /// A chart or a panel, or empty for all.
    pub show: RwSignal<String>,
    /// Each is empty for the default.
    theme: RwSignal<String>,
    reveal: RwSignal<String>,
    size: RwSignal<String>,
    title: RwSignal<String>,
    question: RwSignal<String>,
    /// The keys that the reader may touch, and `tabs` for the tab bar.
    pub controls: RwSignal<Vec<String>>,
}

fn pair(value: &str, label: &str) -> Pair {
    (value.into(), label.into())
}

impl Embedding {
    pub fn new(panels: Panels) -> Self {
        Self { panels, ..Self::default() }
    }

    /// The address, presented as chosen. It is reactive.
    pub fn present(self, address: Address) -> Address {
        let show = self.show.get();
        let panel = show.strip_prefix(PANEL).map(String::from);
        Address {
            embed: true,
            chart: Some(show).filter(|id| !id.is_empty() && panel.is_none()),
            theme: self.theme.read().parse().ok(),
            controls: Some(self.controls.get()),
            staging: Staging {
                panels: panel.into_iter().collect(),
                asks: !self.reveal.read().is_empty(),
                is_large: !self.size.read().is_empty(),
                title: self.title.read().trim().into(),
                question: self.question.read().trim().into(),
            },
            ..address
        }
    }

    pub fn height(self) -> u32 {
        if self.present(Address::default()).chart.is_some() { CHART_HEIGHT } else { TAB_HEIGHT }
    }

    /// The frame's name for screen readers, if the choices give it one.
    pub fn name(self) -> Option<String> {
        let part = self.parts().into_iter().find(|(id, _)| *id == *self.show.read());
        Some(self.title.get()).filter(|title| !title.is_empty()).or(part.map(|(_, title)| title))
    }

    /// Each panel, followed by its charts.
    fn parts(self) -> Vec<Pair> {
        let mut found = Vec::new();
        for panel in self.panels.all() {
            let name = if panel.title.is_empty() { &panel.id } else { &panel.title };
            found.push((format!("{PANEL}{}", panel.id), format!("Panel: {name}")));
            found.extend(panel.all_charts().map(|chart| pair(&chart.id, &chart.title)));
        }
        found
    }

    /// The keys that the panels let a reader change, with their labels.
    pub fn keys(self) -> Vec<Pair> {
        let mut found: Vec<Pair> = Vec::new();
        let mut add = |key: &str, label: &str| {
            if found.iter().all(|(known, _)| known != key) {
                found.push(pair(key, label));
            }
        };
        let panels = self.panels.all();
        let blocks = || panels.iter().flat_map(|panel| &panel.blocks);
        for block in blocks() {
            match block {
                Block::Controls(controls) => {
                    controls.iter().for_each(|control| add(&control.key, &control.label))
                }
                Block::Table(table) => {
                    for (key, _) in table
                        .rows
                        .iter()
                        .find_map(|row| row.action.as_ref())
                        .iter()
                        .flat_map(|own| &own.settings)
                    {
                        add(key, &format!("Rows of “{}”", table.caption));
                    }
                }
                _ => {}
            }
        }
        for block in blocks() {
            let Block::Finding(finding) = block else { continue };
            for action in finding.actions.iter().filter(|action| action.tab.is_none()) {
                action.settings.iter().for_each(|(key, _)| add(key, &action.label));
            }
        }
        found
    }

    /// `whole` names the choice of showing everything.
    pub fn fields(self, whole: &'static str) -> AnyView {
        let select = |label, options: Signal<Vec<Pair>>, signal: RwSignal<String>| {
            form::select(label, options, signal.into(), Callback::new(move |value| signal.set(value)))
        };
        let text = |label, signal: RwSignal<String>| {
            form::text(label, signal.get_untracked(), Callback::new(move |text| signal.set(text)))
        };
        let parts = Memo::new(move |_| [pair("", whole)].into_iter().chain(self.parts()).collect());
        let themes = vec![pair("", "The reader’s own"), pair("light", "Light"), pair("dark", "Dark")];
        vec![
            select("Show", parts.into(), self.show),
            select("Theme", themes.into(), self.theme),
            select("Answers", vec![pair("", "Shown"), pair("ask", "Behind a button")].into(), self.reveal),
            select("Size", vec![pair("", "Normal"), pair("large", "For a projector")].into(), self.size),
            text("Your title", self.title),
            text("Your question", self.question),
        ]
        .into_any()
    }

    pub fn permissions(self, offered: Memo<Vec<Pair>>) -> AnyView {
        let check = move |entry: Memo<Pair>| {
            let (key, label) = entry.get_untracked();
            form::member(label, key, self.controls)
        };
        view! {
            <fieldset hidden=move || offered.read().is_empty()>
                <legend>"Readers may change"</legend>
                <div class="chips">{keyed(move || offered.get(), |entry| entry.0.clone(), check)}</div>
            </fieldset>
        }
        .into_any()
    }
}
