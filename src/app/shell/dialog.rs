//! The dialogs on a report, which show its messages too.

use leptos::prelude::*;

use super::messages;
use crate::state::App;
use crate::ui::form;

/// A button, and the dialog of the same name that it opens.
pub fn opener(app: App, name: &'static str, class: &'static str, content: fn(App) -> AnyView) -> AnyView {
    form::opener(
        name,
        "report",
        class,
        Callback::new(move |()| (content(app), messages::view(app)).into_any()),
    )
}
