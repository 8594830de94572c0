//! Speaking to the window that frames this one.

use js_sys::{Object, Reflect};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Window;

use super::browser;

pub const ANYONE: &str = "*";

pub fn parent() -> Option<Window> {
    window().parent().ok().flatten().filter(|parent| !Object::is(parent, &window()))
}

pub fn is_framed() -> bool {
    parent().is_some()
}

/// Whether the frame is scrolled out of sight, as `attention.js` reports it.
pub fn watch_off_screen() -> RwSignal<bool> {
    let look = || browser::find("html[data-off-screen]").is_some();
    let is_off_screen = RwSignal::new(look());
    window_event_listener_untyped("offscreenchange", move |_| is_off_screen.set(look()));
    is_off_screen
}

pub fn report_height() {
    let Some(body) = document().body() else { return };
    browser::watch_size(&body.clone(), move || {
        let height = JsValue::from(body.get_bounding_client_rect().height().ceil());
        post(ANYONE, &[("type", "plumbline:height".into()), ("height", height.clone())]);
        // The Canvas course system listens for this.
        post(ANYONE, &[("subject", "lti.frameResize".into()), ("height", height)]);
    });
}

pub fn post(origin: &str, fields: &[(&str, JsValue)]) {
    let message = Object::new();
    for (name, value) in fields {
        Reflect::set(&message, &JsValue::from_str(name), value).ok();
    }
    parent().map(|parent| parent.post_message(&message, origin));
}
