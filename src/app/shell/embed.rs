//! The Embed dialog: an iframe snippet and its preview.

use itertools::Itertools;
use leptos::prelude::*;
use plumbline::export::share::{Address, warnings};
use plumbline::view::{Block, Tab};

use super::dialog;
use super::link::{Cargo, Link, copy_field, live_cargo, preview, warning};
use crate::state::App;
use crate::ui::{keyed, when};

/// For hosts that do not listen for the frame's own height.
const CHART_HEIGHT: u32 = 760;
const TAB_HEIGHT: u32 = 900;

#[derive(Clone, Copy)]
struct Choices {
    app: App,
    link: Link,
    tab: Memo<Tab>,
    /// Empty for the whole tab.
    chart: RwSignal<String>,
    /// Empty for the reader's own.
    theme: RwSignal<String>,
    /// The keys that the reader may touch, and `tabs` for the tab bar.
    controls: RwSignal<Vec<String>>,
}

pub fn view(app: App) -> AnyView {
    let cargo = live_cargo(app).filter(|cargo| *cargo == Cargo::Reference).unwrap_or(Cargo::Snapshot);
    let link = Link::new(app, cargo, false);
    let choices = Choices {
        app,
        link,
        tab: Memo::new(move |_| app.outline.read().tab),
        chart: link.chart,
        theme: RwSignal::default(),
        controls: RwSignal::default(),
    };
    choices.limit_snapshot();
    let address = Memo::new(move |_| choices.address());
    let snippet = Signal::derive(move || {
        let height = if choices.chart.read().is_empty() { TAB_HEIGHT } else { CHART_HEIGHT };
        address
            .get()
            .map(|address| address.iframe(&link.base(), &choices.title(), height))
            .unwrap_or_default()
    });
    let cautions = move || {
        address
            .get()
            .iter()
            .flat_map(|address| warnings(&address.url(&link.base())))
            .map(warning)
            .collect_view()
    };
    view! {
        <div class="embedding">
            <div class="stack">
                {link.cargo_choice()}
                {link.more_options(choices.lists())}
                {choices.permissions()}
                <div class="outcome" inert=move || link.is_stale()>
                    {when(move || address.read().is_some(), move || copy_field("Embed code", snippet))}
                    {cautions} {link.remarks()}
                </div>
            </div>
            {preview(address)}
        </div>
    }
    .into_any()
}

impl Choices {
    /// A snapshot carries only what the frame can show.
    fn limit_snapshot(self) {
        Effect::new(move || {
            let all = self.app.outline.get_untracked().tabs.into_iter().map(|(tab, _)| tab);
            let has_tabs =
                self.chart.read().is_empty() && self.controls.read().iter().any(|key| key == "tabs");
            self.link.tabs.set(all.filter(|tab| has_tabs || *tab == self.tab.get()).collect());
        });
    }

    fn address(self) -> Option<Address> {
        Some(Address {
            embed: true,
            chart: Some(self.chart.get()).filter(|id| !id.is_empty()),
            theme: self.theme.read().parse().ok(),
            controls: Some(self.controls.get()),
            ..self.link.address()?
        })
    }

    fn title(self) -> String {
        let chart = self.charts().into_iter().find(|(id, ..)| *id == *self.chart.read());
        chart.map_or_else(|| format!("Plumbline report: {}", self.tab.get().title()), |(_, title)| title)
    }

    /// The open tab's charts: id and title.
    fn charts(self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for panel in self.app.panels.all() {
            for block in &panel.blocks {
                if let Block::Charts(charts) = block {
                    found.extend(charts.iter().map(|chart| (chart.id.clone(), chart.title.clone())));
                }
            }
        }
        found
    }

    /// The keys that the open tab lets a reader change, with their labels.
    fn keys(self) -> Vec<(String, String)> {
        let panels = self.app.panels.all();
        let keys = panels.iter().flat_map(|panel| &panel.blocks).flat_map(|block| match block {
            Block::Controls(controls) => {
                controls.iter().map(|control| (control.key.clone(), control.label.clone())).collect()
            }
            Block::Table(table) => {
                let settings = table
                    .rows
                    .iter()
                    .find_map(|row| row.action.as_ref())
                    .map_or(&[][..], |action| &action.settings);
                settings
                    .iter()
                    .map(|(key, _)| (key.clone(), format!("Rows of “{}”", table.caption)))
                    .collect()
            }
            _ => Vec::new(),
        });
        keys.unique_by(|(key, _)| key.clone()).collect()
    }

    fn lists(self) -> AnyView {
        let pair = |value: &str, label: &str| (value.to_owned(), label.to_owned());
        let tabs = Memo::new(move |_| {
            let tabs = self
                .app
                .outline
                .get()
                .tabs
                .into_iter()
                .filter(|(tab, locked)| locked.is_none() || *tab == self.tab.get());
            tabs.map(|(tab, _)| pair(tab.as_ref(), tab.title())).collect()
        });
        let charts =
            Memo::new(move |_| [pair("", "The whole tab")].into_iter().chain(self.charts()).collect());
        let themes = vec![pair("", "The reader’s own"), pair("light", "Light"), pair("dark", "Dark")];
        // The page behind the dialog goes there too, and its panels say which charts and controls there are.
        let go = move |name: String| {
            self.chart.set(String::new());
            name.parse().into_iter().for_each(|tab| self.app.go(tab));
        };
        let open_tab = Signal::derive(move || self.tab.get().as_ref().into());
        let into = |signal: RwSignal<String>| Callback::new(move |value| signal.set(value));
        view! {
            {dialog::select("Tab", tabs.into(), open_tab, Callback::new(go))}
            {dialog::select("Show", charts.into(), self.chart.into(), into(self.chart))}
            {dialog::select("Theme", themes.into(), self.theme.into(), into(self.theme))}
        }
        .into_any()
    }

    fn permissions(self) -> AnyView {
        let offered = move || {
            let tabs = self.chart.read().is_empty().then(|| ("tabs".to_owned(), "Tabs".to_owned()));
            let keys = (self.link.cargo.get() != Cargo::Snapshot).then(|| self.keys());
            tabs.into_iter().chain(keys.into_iter().flatten()).collect::<Vec<_>>()
        };
        let check = move |entry: Memo<(String, String)>| {
            let (key, label) = entry.get_untracked();
            dialog::member(label, key, self.controls)
        };
        view! {
            <fieldset hidden=move || offered().is_empty()>
                <legend>"Readers may change"</legend>
                <div class="chips">{keyed(offered, |entry| entry.0.clone(), check)}</div>
            </fieldset>
        }
        .into_any()
    }
}
