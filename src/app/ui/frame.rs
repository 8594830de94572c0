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
