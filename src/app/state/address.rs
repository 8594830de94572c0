//! Keeps the URL's fragment and the screen in step, so that links, Back and reload work.

use leptos::prelude::*;
use plumbline::export::share::{Address, Source};
use plumbline::view::Tab;
use wasm_bindgen::JsValue;

use super::{App, Remedy, Study};
use crate::ui::frame;

/// The query with which `open.html` frames this page, having fetched hosted data for it.
const FED: &str = "?fed";

impl App {
    pub fn follow_address(self) {
        self.read_address();
        window_event_listener(leptos::ev::hashchange, move |_| self.read_address());
    }

    fn read_address(self) {
        let location = window().location();
        let fragment = location.hash().unwrap_or_default();
        self.abandon_opening();
        let address = match Address::parse(&fragment) {
            Ok(address) => address,
            Err(error) => return self.complain("This link could not be opened", error, Remedy::None),
        };
        // A framing page can change the fragment, and may no more steer the reader's own file this way than by message.
        if frame::is_framed()
            && matches!(address.source, Source::File(_))
            && !self.own_files.read_value().is_empty()
        {
            return self.record_address();
        }
        // This page may not reach another site, so an outer page does the fetching.
        if matches!(address.source, Source::Hosted(_)) && location.search().as_deref() != Ok(FED) {
            location.replace(&format!("open.html{fragment}")).ok();
            return;
        }
        self.address.set(address.clone());
        self.linked.set_value(address.settings.clone());
        self.problem.set(None);
        match self.wanted().filter(|study| study.dataset.source == address.source) {
            Some(study) => {
                self.show(Study { settings: address.settings, tab: address.tab.unwrap_or_default(), ..study })
            }
            None => self.open_address(address),
        }
    }

    /// Writes the study on screen into the fragment. Another file or tab is a step that Back undoes.
    pub(super) fn record_address(self) {
        let before = self.address.get_untracked();
        let address = match self.shown.get_untracked() {
            Some(Study { dataset, settings, tab }) => {
                let tab = Some(tab).filter(|tab| *tab != Tab::Overview);
                Address { source: dataset.source.clone(), tab, settings, ..before.clone() }
            }
            // Choosing the same sample again must be a change of address.
            None if matches!(before.source, Source::Sample(_)) && !before.embed => Address::default(),
            None => return,
        };
        let is_step = address.source != before.source
            || (address.tab.unwrap_or_default() != before.tab.unwrap_or_default());
        let url = format!("#{}", address.fragment());
        // A sandboxed frame may refuse, and a frame's steps would clog its host's Back button.
        if let Ok(history) = window().history() {
            let write = if is_step && !frame::is_framed() {
                web_sys::History::push_state_with_url
            } else {
                web_sys::History::replace_state_with_url
            };
            write(&history, &JsValue::NULL, "", Some(&url)).ok();
        }
        self.address.set(address);
    }
}
