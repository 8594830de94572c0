//! Problems, remarks, progress, and what screen readers are told.

use leptos::prelude::*;
use plumbline::page::Command;

use crate::state::App;
use crate::ui::messages;

pub fn view(app: App) -> AnyView {
    let stage = Memo::new(move |_| app.page.read().stage().cloned());
    let all = Memo::new(move |_| app.page.read().messages());
    messages(all, stage, Command::Cancel, Callback::new(move |command| app.obey(command)))
}

/// Reads out the open tab's first finding once the tab is complete.
pub fn announcer(app: App) -> AnyView {
    let text = Memo::new(move |before: Option<&String>| {
        if !app.is_complete() {
            return before.cloned().unwrap_or_default();
        }
        let (outline, finding) = (app.outline.read(), app.panels.first_finding());
        let locked =
            outline.tabs.iter().find_map(|(tab, locked)| locked.as_ref().filter(|_| *tab == outline.tab));
        let gist = finding.as_ref().or(locked.map(|locked| &locked.text));
        format!("{} is ready. {}", outline.tab.title(), gist.map_or("", String::as_str))
    });
    view! { <p class="unseen" id="announcer" role="status">{text}</p> }.into_any()
}
