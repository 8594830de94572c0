//! What the Share and Embed dialogs have in common: the choice of what a link carries, and its packing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::{Address, Sharing, Source};
use plumbline::settings::Settings;
use plumbline::settings::export::SMALLEST_GROUP;
use plumbline::settings::key::Spec;
use plumbline::view::Tab;
use web_sys::Storage;

use crate::protocol::{Job, Reply};
use crate::state::{App, ReportHost, Study};
use crate::ui::{Host, browser, form, when};

const STORED_BASE: &str = "plumbline-public-address";

#[derive(Clone, Copy, PartialEq)]
pub enum Cargo {
    Snapshot,
    /// The name of a sample or the address of a hosted file.
    Reference,
    Rows,
}

#[derive(Clone, PartialEq)]
pub struct Packed {
    pub address: Address,
    pub reveals: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Link {
    app: App,
    pub cargo: RwSignal<Cargo>,
    pub tabs: RwSignal<Vec<Tab>>,
    pub has_folded: RwSignal<bool>,
    /// The only chart, and the only panel, that the link is for.
    pub excerpt: RwSignal<(Option<String>, Option<String>)>,
    /// The site's public address, where it differs from this page's.
    base: RwSignal<String>,
    /// Nothing until the first packing ends.
    pub packed: RwSignal<Option<Result<Packed, Error>>>,
    is_packing: RwSignal<bool>,
}

/// Frames may be denied storage.
fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// The cargo that keeps a report live, if it has rows.
pub fn live_cargo(app: App) -> Option<Cargo> {
    let dataset = app.shown.get_untracked()?.dataset;
    let is_public = matches!(dataset.source, Source::Sample(_) | Source::Hosted(_));
    (!dataset.is_snapshot()).then_some(if is_public { Cargo::Reference } else { Cargo::Rows })
}

impl Link {
    /// `findings` puts the Overview and every warning in, beside the tabs that are chosen.
    pub fn new(app: App, cargo: Cargo, findings: bool) -> Self {
        let link = Self {
            app,
            cargo: RwSignal::new(cargo),
            tabs: RwSignal::default(),
            has_folded: RwSignal::default(),
            excerpt: RwSignal::default(),
            base: RwSignal::new(
                storage().and_then(|storage| storage.get_item(STORED_BASE).ok()?).unwrap_or_default(),
            ),
            packed: RwSignal::new(None),
            is_packing: RwSignal::new(true),
        };
        let latest = StoredValue::new(0_u32);
        Effect::new(move || {
            let Some(study) = app.shown.get() else { return };
            let (chart, panel) = link.excerpt.get();
            let sharing =
                Sharing { findings, tabs: link.tabs.get(), folded: link.has_folded.get(), chart, panel };
            link.is_packing.set(true);
            latest.update_value(|number| *number += 1);
            let (number, packing) = (latest.get_value(), pack(app, study, link.cargo.get(), sharing));
            spawn_local(async move {
                let packed = packing.await;
                if latest.try_get_value() == Some(number) {
                    link.packed.set(Some(packed));
                    link.is_packing.set(false);
                }
            });
        });
        link
    }

    /// Where links should point. It is reactive.
    pub fn base(self) -> String {
        Some(self.base.read().trim().to_owned())
            .filter(|base| !base.is_empty())
            .unwrap_or_else(browser::own_base)
    }

    /// It is reactive.
    pub fn address(self) -> Option<Address> {
        Some(self.packed.get()?.ok()?.address)
    }

    fn carry(self, cargo: Cargo) {
        // The old link must not be copied under the new description.
        self.packed.set(None);
        self.cargo.set(cargo);
    }

    pub fn cargo_choice(self) -> AnyView {
        let group = browser::unique_id();
        let option = |cargo: Cargo| {
            let (name, meaning) = match cargo {
                Cargo::Snapshot => ("Snapshot", "Findings, charts and tables to read. It holds no rows."),
                Cargo::Reference => ("Live", "Names the data and the settings, which the reader can change."),
                Cargo::Rows => (
                    "Live, with the rows",
                    "Puts the whole file in the link. For small data that anyone may see.",
                ),
            };
            let choose = move |_| self.carry(cargo);
            view! {
                <label class="option">
                    <input
                        type="radio"
                        name=group.clone()
                        prop:checked=move || self.cargo.get() == cargo
                        on:change=choose
                    />
                    <span>{name} <small>{meaning}</small></span>
                </label>
            }
        };
        let Some(live) = live_cargo(self.app) else { return ().into_any() };
        view! {
            <div class="options" role="radiogroup" aria-label="What it holds">
                {option(Cargo::Snapshot)}
                {option(live)}
            </div>
        }
        .into_any()
    }

    /// The inputs that few people need.
    pub fn more_options(self, extra: AnyView) -> AnyView {
        let set_base = move |event| {
            let base = event_target_value(&event);
            storage().map(|storage| storage.set_item(STORED_BASE, &base));
            self.base.set(base);
        };
        let set_minimum = move |event| {
            let rows = event_target_value(&event);
            if SMALLEST_GROUP.check(&rows).is_ok() {
                ReportHost(self.app).set(SMALLEST_GROUP.name, vec![rows]);
            }
        };
        let least = move || {
            self.app.shown.get_untracked().map(|study| study.settings.get(&SMALLEST_GROUP).to_string())
        };
        let can_pool = live_cargo(self.app).is_some();
        let minimum = move || {
            view! {
                <label class="control">
                    <span class="label">"Smallest group shown"</span>
                    <input
                        type="number"
                        min="1"
                        value=least()
                        on:input=set_minimum
                    />
                </label>
            }
            .into_any()
        };
        view! {
            <div class="controls">
                {extra} {when(move || can_pool && self.cargo.get() == Cargo::Snapshot, minimum)}
                <label class="control grows">
                    <span class="label">"Public address of this site"</span>
                    <input
                        type="url"
                        placeholder=browser::own_base()
                        value=self.base.get_untracked()
                        on:input=set_base
                    />
                </label>
            </div>
        }
        .into_any()
    }

    pub fn folded_check(self) -> AnyView {
        form::check(
            "Folded detail".into(),
            self.has_folded.into(),
            Callback::new(move |has| self.has_folded.set(has)),
        )
    }

    /// The link on show is for earlier choices, and may hold what the user has just left out. It is reactive.
    pub fn is_stale(self) -> bool {
        self.is_packing.get() || self.app.shown.get() != self.app.draft.get()
    }

    /// Why there is no link, or what the link reveals.
    pub fn remarks(self) -> AnyView {
        let remarks = move || match self.packed.get()? {
            Err(error) => {
                let live = live_cargo(self.app).filter(|_| self.cargo.get_untracked() == Cargo::Snapshot);
                let offer = live.map(|live| {
                    view! { <button class="button" on:click=move |_| self.carry(live)>"Make a live link instead"</button> }
                });
                Some((warning(error.to_string()), offer).into_any())
            }
            Ok(Packed { reveals, .. }) if reveals.is_empty() => None,
            Ok(Packed { reveals, .. }) => {
                let items = reveals.into_iter().map(|sentence| view! { <li>{sentence}</li> }).collect_view();
                Some(
                    view! { <div class="reveals"><h3>"What it reveals"</h3><ul>{items}</ul></div> }
                        .into_any(),
                )
            }
        };
        view! { <div role="status">{remarks}</div> }.into_any()
    }
}

/// The page at this address, as its reader will get it.
pub fn preview(address: Memo<Option<Address>>) -> AnyView {
    form::preview(Memo::new(move |_| Some(address.get()?.url(&browser::own_base()))))
}

pub fn warning(text: String) -> AnyView {
    view! { <div class="finding neutral"><p>{text}</p></div> }.into_any()
}

async fn pack(app: App, study: Study, cargo: Cargo, mut sharing: Sharing) -> Result<Packed, Error> {
    let tab = Some(study.tab).filter(|tab| *tab != Tab::Overview);
    let live = Address {
        source: study.dataset.source.clone(),
        tab,
        settings: study.settings.clone(),
        ..Address::default()
    };
    sharing.tabs.sort();
    let (job, address) = match cargo {
        Cargo::Reference => return Ok(Packed { address: live, reveals: Vec::new() }),
        Cargo::Rows => (Job::PackData, live),
        Cargo::Snapshot => {
            let address = Address {
                tab: tab.filter(|tab| sharing.tabs.contains(tab)),
                settings: Settings::default(),
                ..live
            };
            (Job::PackReport(study.settings.pairs(), sharing), address)
        }
    };
    match app.run_errand(&study, job).await? {
        Some(Reply::Packed(source, reveals)) => {
            Ok(Packed { address: Address { source, ..address }, reveals })
        }
        _ => Err(Error::new("Stopped before the link was ready.")),
    }
}
