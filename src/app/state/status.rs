//! The page's state as scripts and the stylesheet see it: attributes of `<html>`.

use leptos::prelude::*;
use plumbline::export::share::Source;
use plumbline::page::Level;
use strum::AsRefStr;

use super::App;
use crate::ui::{browser, painter};

#[derive(Clone, Copy, PartialEq, AsRefStr)]
#[strum(serialize_all = "lowercase")]
enum State {
    Empty,
    Working,
    Ready,
    Error,
}

impl App {
    pub fn publish_state(self) {
        Effect::new(move |before: Option<State>| {
            let state = self.state(before);
            let is_complete = state == State::Ready && self.is_complete() && !painter::is_busy();
            browser::mark_root("data-state", Some(state.as_ref()));
            browser::mark_root("data-complete", is_complete.then_some(""));
            state
        });
        Effect::new(move || browser::mark_root("data-screen", Some(self.screen())));
        Effect::new(move || browser::mark_root("data-embed", self.address.read().embed.then_some("")));
        let theme = Memo::new(move |_| self.address.read().theme);
        Effect::new(move || painter::force_theme(theme.get()));
    }

    /// Whether the open tab has all its panels. It is reactive.
    pub fn is_complete(self) -> bool {
        self.page.read().is_complete()
    }

    /// It is reactive.
    pub fn has_problem(self) -> bool {
        self.page.read().messages().iter().any(|message| message.level == Level::Problem)
    }

    fn state(self, before: Option<State>) -> State {
        // Painting again, after a resize or a search, does not make a ready page unready.
        let is_first_painting = before == Some(State::Working) && painter::is_busy();
        match () {
            () if self.page.read().is_working() || is_first_painting => State::Working,
            () if self.has_problem() => State::Error,
            () if self.shown.read().is_some() => State::Ready,
            () => State::Empty,
        }
    }

    fn screen(self) -> &'static str {
        let is_arriving = match self.address.read().source {
            Source::None | Source::File(_) | Source::Sample(_) => false,
            Source::Hosted(_) => !self.has_problem(),
            Source::Report(_) | Source::Data(_) => self.page.read().stage().is_some(),
        };
        match self.shown.read().is_some() {
            true => "report",
            false if is_arriving => "arriving",
            false => "welcome",
        }
    }
}
