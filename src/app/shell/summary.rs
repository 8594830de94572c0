//! What was read and how, kept in view above every tab.

use itertools::Itertools;
use leptos::prelude::*;
use plumbline::export::share::Source;
use plumbline::view::{Finding, Summary, Tone, samples, words::counted};

use crate::state::{App, ReportHost};
use crate::ui::{Scope, finding, keyed, part, when};

pub fn view(app: App) -> AnyView {
    let summary = Memo::new(move |_| app.outline.read().summary.clone());
    let sample = move || match &app.shown.read().as_ref()?.dataset.source {
        Source::Sample(key) => samples::sample(key),
        _ => None,
    };
    let name = Memo::new(move |_| {
        let file = || app.shown.read().as_ref().map(|study| study.dataset.loaded.name.clone());
        sample()
            .map(|sample| sample.title.into())
            .or_else(file)
            .filter(|name| !name.is_empty())
            .unwrap_or("Report".into())
    });
    let site_title = document().title();
    Effect::new(move || document().set_title(&format!("{} · Plumbline", name.read())));
    on_cleanup(move || document().set_title(&site_title));
    let facts = move || {
        sample().map(|sample| sample.origin.into()).into_iter().chain(summary.with(facts)).join(" · ")
    };
    view! {
        <div class="summary">
            <div class="summary-line">
                <h1 tabindex="-1">{name}</h1>
                <p>{facts}</p>
                <p class="reading">{part(summary, |summary| summary.reading.clone())}</p>
            </div>
            {snapshot_note(app)}
            {notices(part(summary, |summary| summary.notices.clone()), Scope::new(ReportHost(app)))}
        </div>
    }
    .into_any()
}

/// What even an embed must say: that it is a snapshot, and any warning on how the file was read.
pub fn caveats(app: App) -> AnyView {
    let warnings = Memo::new(move |_| {
        let notices = app.outline.read().summary.notices.clone().into_iter();
        let warnings = notices.filter(|notice| notice.tone >= Tone::Warning);
        warnings.map(|warning| Finding { actions: Vec::new(), ..warning }).collect()
    });
    let is_snapshot = move || app.shown.read().as_ref().is_some_and(|study| study.dataset.is_snapshot());
    let note =
        || view! { <p class="note">"A read-only snapshot, made by whoever put it here."</p> }.into_any();
    let is_filtered = move || is_snapshot() && app.outline.read().summary.filtered > 0;
    let filter =
        move || view! { <p class="note">{app.outline.get_untracked().summary.reading}</p> }.into_any();
    (when(is_snapshot, note), when(is_filtered, filter), notices(warnings, Scope::new(ReportHost(app))))
        .into_any()
}

fn facts(summary: &Summary) -> Vec<String> {
    vec![summary.accounting(), summary.kind.clone()]
}

fn snapshot_note(app: App) -> AnyView {
    let minimum = Memo::new(move |_| app.shown.read().as_ref()?.dataset.loaded.snapshot_minimum);
    let note = move |minimum| {
        let withheld = (minimum > 1)
            .then(|| format!("It shows no group or bin of fewer than {minimum} rows on its own. "));
        view! {
            <p class="banner">
                <strong>"This is a read-only snapshot, made by whoever sent it. "</strong>
                "Plumbline cannot check its numbers. "
                {withheld}
                "Drop the original file here to make it live again."
            </p>
        }
    };
    (move || minimum.get().map(note)).into_any()
}

/// Warnings and one-click switches stand in the open. The rest is folded.
fn notices(all: Memo<Vec<Finding>>, scope: Scope) -> AnyView {
    let those = move |open: bool| -> Vec<Finding> {
        let is_open = |notice: &Finding| notice.tone >= Tone::Warning || !notice.actions.is_empty();
        all.get().into_iter().filter(|notice| is_open(notice) == open).collect()
    };
    let list =
        move |open| keyed(move || those(open), |_| String::new(), move |notice| finding(notice, scope));
    let folded = move || {
        let label =
            move || format!("{} on how the file was read", counted(those(false).len() as u64, "note"));
        view! { <details><summary>{label}</summary>{list(false)}</details> }.into_any()
    };
    view! { <div class="notices">{list(true)} {when(move || !those(false).is_empty(), folded)}</div> }
        .into_any()
}
