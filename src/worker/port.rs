//! A worker's end of its port to the page.

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::wire;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &JsValue) {
    scope().post_message(message).expect("messages can be cloned");
}

/// Starts `answer` for each request as it comes. Answers that pause run side by side.
pub fn listen<State, Job, Reply>(
    state: State,
    answer: impl AsyncFn(&State, Job, &dyn Fn(Reply)) + Copy + 'static,
) where
    State: 'static,
    Job: DeserializeOwned + 'static,
    Reply: Serialize,
{
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        post(&panic.to_string().into());
    }));
    let state: &State = Box::leak(Box::new(state));
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let (id, job): (u32, Job) =
            serde_wasm_bindgen::from_value(event.data()).expect("the page is of the same build");
        wasm_bindgen_futures::spawn_local(async move {
            let send = |reply: Option<Reply>| post(&wire::encode(&(id, reply)));
            answer(state, job, &|reply| send(Some(reply))).await;
            send(None);
        });
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
