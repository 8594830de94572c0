//! Messages and progress. The stylesheet keeps them in view, and `attention.js` moves the focus.

use leptos::prelude::*;
use plumbline::page::{Level, Message};
use plumbline::view::Stage;

use super::reactive::Data;
use super::{part, when};

/// Work that was stopped is reported in the dock, where Cancel was.
pub fn messages<C: Data>(
    all: Memo<Vec<Message<C>>>,
    stage: Memo<Option<Stage>>,
    cancel: C,
    obey: Callback<C>,
) -> AnyView {
    let cards = move |level: Level, class: &'static str| {
        let those =
            Memo::new(move |_| all.get().into_iter().filter(|one| one.level == level).collect::<Vec<_>>());
        (move || those.get().into_iter().map(|message| card(message, class, obey)).collect_view()).into_any()
    };
    view! {
        <div class="messages">
            <div role="alert">{cards(Level::Problem, "message problem")}</div>
            <div role="status">{cards(Level::Remark, "message remark")}</div>
        </div>
        <div class="dock" tabindex="-1">
            <div role="status">{cards(Level::Stopped, "message stopped")}</div>
            {progress_bar(stage, Callback::new(move |()| obey.run(cancel.clone())))}
        </div>
    }
    .into_any()
}

fn card<C: Data>(message: Message<C>, class: &'static str, obey: Callback<C>) -> AnyView {
    let Message { title, text, buttons, dismiss, .. } = message;
    let button = move |class: &'static str, label: String, command: C| {
        view! { <button class=class on:click=move |_| obey.run(command.clone())><span>{label}</span></button> }
    };
    let buttons = buttons.into_iter().map(|(label, command)| button("button", label, command)).collect_view();
    view! {
        <div class=class tabindex="-1">
            <div class="message-text"><strong>{title}</strong> <p>{text}</p></div>
            <div class="buttons">{buttons}</div>
            {dismiss.map(|command| button("close", "Dismiss".into(), command))}
        </div>
    }
    .into_any()
}

/// The stylesheet keeps it out of sight for its first half second.
fn progress_bar(stage: Memo<Option<Stage>>, cancel: Callback<()>) -> AnyView {
    let label = part(stage, |stage| stage.as_ref().map(|stage| format!("{}…", stage.label)));
    let done = move || stage.get()?.done.map(|done| done.to_string());
    let bar = move || {
        view! {
            <div class="progress">
                <span role="status">{label}</span>
                <progress aria-label="Progress" value=done></progress>
                <button class="button" on:click=move |_| cancel.run(())>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    when(move || stage.read().is_some(), bar)
}
