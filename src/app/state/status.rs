//! The page's state as scripts and the stylesheet see it: attributes of `<html>`.

use leptos::prelude::*;
use plumbline::export::share::Source;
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
        self.shown.read().is_some() && self.analysing.read().is_none() && !self.is_stopped.get()
    }

    fn state(self, before: Option<State>) -> State {
        let is_computing = self.analysing.read().as_ref().is_some_and(|stage| !stage.is_extra);
        // Painting again, after a resize or a search, does not make a ready page unready.
        let is_first_painting = before == Some(State::Working) && painter::is_busy();
        match () {
            () if self.opening.read().is_some() || is_computing || is_first_painting => State::Working,
            () if self.problem.read().is_some() => State::Error,
            () if self.shown.read().is_some() => State::Ready,
            () => State::Empty,
        }
    }

    fn screen(self) -> &'static str {
        let is_arriving = match self.address.read().source {
            Source::None | Source::File(_) | Source::Sample(_) => false,
            Source::Hosted(_) => self.problem.read().is_none(),
            Source::Report(_) | Source::Data(_) => self.stage().is_some(),
        };
        match self.shown.read().is_some() {
            true => "report",
            false if is_arriving => "arriving",
            false => "welcome",
        }
    }
}
