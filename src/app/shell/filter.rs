//! The filter: any values of any column, or a range of its numbers or dates.

use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::settings::columns::WHERE;
use plumbline::view::Facet;

use crate::protocol::{Job, Reply};
use crate::state::{App, DraftHost, Study};
use crate::ui::form;
use crate::ui::{Host, browser, keyed, part, when};

#[derive(Clone, Copy)]
struct Filter {
    app: App,
    /// The draft's values of `where`.
    conditions: Memo<Vec<String>>,
    facet: Memo<Facet>,
    query: RwSignal<String>,
}

pub fn view(app: App) -> AnyView {
    let (column, query) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let conditions = Memo::new(move |_| {
        app.draft.read().as_ref().map(|draft| draft.settings.raw(WHERE.name).to_vec()).unwrap_or_default()
    });
    let filter = Filter { app, conditions, facet: follow_facet(app, column, query), query };
    let columns = part(filter.facet, |facet| {
        let columns = facet.columns.iter().map(|name| (name.clone(), name.clone()));
        [(String::new(), "Choose a column".into())].into_iter().chain(columns).collect::<Vec<_>>()
    });
    let choose = Callback::new(move |name| {
        query.set(String::new());
        column.set(name);
    });
    let chip = move |condition: Memo<String>| {
        filter.check(condition.get_untracked(), condition.read_untracked().replacen('=', " = ", 1))
    };
    let in_force = move || {
        let chips = keyed(move || conditions.get(), String::clone, chip);
        view! { <div class="chips" role="group" aria-label="Filters in force">{chips}</div> }.into_any()
    };
    // Built anew for each column, so that nothing typed for one shows under another.
    let chosen =
        move || Some(filter.facet.get().column).filter(|name| !name.is_empty()).into_iter().collect();
    view! {
        <section class="panel filter" aria-labelledby="filter-title" tabindex="-1">
            <h2 id="filter-title">"Keep only some rows"</h2>
            <div class="controls">
                {form::select("Filter by", columns.into(), column.into(), choose)}
                {keyed(chosen, String::clone, move |name| filter.choices(name.get_untracked()))}
            </div>
            {when(move || !conditions.read().is_empty(), in_force)}
        </section>
    }
    .into_any()
}

fn follow_facet(app: App, column: RwSignal<String>, query: RwSignal<String>) -> Memo<Facet> {
    let (facet, latest) = (RwSignal::new(Facet::default()), StoredValue::new(0_u32));
    Effect::new(move || {
        let Some(Study { dataset, settings, .. }) = app.draft.get() else { return };
        let job = Job::Facet(settings.pairs(), column.get(), query.get());
        latest.update_value(|number| *number += 1);
        let number = latest.get_value();
        spawn_local(async move {
            // The panel around this one reports a failure.
            if let Ok(Some(Reply::Facet(fresh))) = dataset.answer(&job, &drop).await
                && latest.try_get_value() == Some(number)
            {
                facet.set(fresh);
            }
        });
    });
    Memo::new(move |_| facet.get())
}

impl Filter {
    fn replace(self, old: Option<&str>, new: Option<String>) {
        let mut conditions = self.conditions.get_untracked();
        conditions.retain(|condition| Some(condition.as_str()) != old);
        conditions.extend(new);
        DraftHost(self.app).set(WHERE.name, conditions);
    }

    fn check(self, condition: String, label: String) -> AnyView {
        let own = condition.clone();
        let toggle = move |is_on: bool| self.replace(Some(&condition), is_on.then(|| condition.clone()));
        form::check(
            label,
            Signal::derive(move || self.conditions.read().contains(&own)),
            Callback::new(toggle),
        )
    }

    fn choices(self, column: String) -> AnyView {
        let range = self.facet.get_untracked().extent.map(|extent| self.range(format!("{column}="), extent));
        let value = move |value: Memo<(String, String)>| {
            let (condition, label) = value.get_untracked();
            self.check(condition, label)
        };
        view! {
            {range}
            <div class="control values" role="group" aria-label=format!("Values of {column}")>
                <label class="control">
                    <span class="label">"Search its values"</span>
                    <input type="search" on:input=move |event| self.query.set(event_target_value(&event)) />
                </label>
                <div class="picker-list">
                    {keyed(move || self.facet.get().values, |value| value.1.clone(), value)}
                    <small role="status">{part(self.facet, |facet| facet.note.clone())}</small>
                </div>
            </div>
        }
        .into_any()
    }

    /// Two fields for the ends of the first range among the conditions that begin with `prefix`.
    fn range(self, prefix: String, extent: [String; 2]) -> AnyView {
        let prefix = StoredValue::new(prefix);
        let current = Memo::new(move |_| {
            self.conditions.read().iter().find_map(|condition| {
                let (low, high) = condition.strip_prefix(&*prefix.read_value())?.split_once("..")?;
                Some((condition.clone(), [low.to_owned(), high.to_owned()]))
            })
        });
        let field = |index: usize, label: &'static str| {
            let end =
                Memo::new(move |_| current.get().map(|(_, ends)| ends[index].clone()).unwrap_or_default());
            let on_change = move |event| {
                let (old, ends) = current.get_untracked().unzip();
                let mut ends = ends.unwrap_or_default();
                ends[index] = event_target_value(&event).trim().into();
                let new = format!("{}{}..{}", prefix.read_value(), ends[0], ends[1]);
                self.replace(old.as_deref(), Some(new).filter(|_| !ends.concat().is_empty()));
            };
            let id = browser::unique_id();
            view! {
                <div class="control">
                    <label for=id.clone()>{label}</label>
                    <input type="text" id=id placeholder=extent[index].clone() prop:value=end on:change=on_change />
                </div>
            }
        };
        view! { <div class="controls range">{field(0, "From")} {field(1, "Up to and including")}</div> }
            .into_any()
    }
}
