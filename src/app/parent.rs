//! The postMessage API. Only the window that frames this one is heard, and it hears results only for
//! data that it supplied.

use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::{Array, ArrayBuffer, Object, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::Source;
use plumbline::page::screen::{self, Cause};
use plumbline::page::{Command, Data, Desk, Event, Target, View};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File, MessageEvent};

use crate::protocol::{Handle, Job, Reply};
use crate::state::{App, Study};
use crate::ui::browser;
use crate::ui::frame::{ANYONE, parent, post, report_height};

pub fn connect(app: App) {
    let Some(parent) = parent() else { return };
    let supplier = StoredValue::new(ANYONE.to_owned());
    let (sender, mut inbox) = mpsc::unbounded();
    window_event_listener(leptos::ev::message, move |event| {
        if event.source().is_some_and(|source| Object::is(&source, &parent)) {
            sender.unbounded_send(Message::from(event)).ok();
        }
    });
    // One at a time, so that settings sent right after data apply to that data.
    spawn_local(async move {
        while let Some(message) = inbox.next().await {
            message.obey(app, supplier).await;
        }
    });
    let fragment = Memo::new(move |_| {
        let is_supplied = app.page.read().desk(Target::Report).is_some_and(Desk::is_supplied);
        is_supplied.then(|| app.address.read().fragment())
    });
    Effect::new(move || {
        if let Some(fragment) = fragment.get() {
            post(&supplier.get_value(), &[("type", "plumbline:view".into()), ("fragment", fragment.into())]);
        }
    });
    report_height();
    post(ANYONE, &[("type", "plumbline:ready".into())]);
}

struct Message {
    data: JsValue,
    /// Where answers go.
    origin: String,
}

impl From<MessageEvent> for Message {
    fn from(event: MessageEvent) -> Self {
        // A sandboxed parent has no origin that could be named.
        let origin = Some(event.origin()).filter(|origin| origin != "null" && !origin.starts_with("file:"));
        Self { data: event.data(), origin: origin.unwrap_or_else(|| ANYONE.into()) }
    }
}

impl Message {
    fn field(&self, name: &str) -> JsValue {
        Reflect::get(&self.data, &name.into()).unwrap_or_default()
    }

    fn answer(&self, kind: &str, field: (&str, JsValue)) {
        post(&self.origin, &[("type", kind.into()), ("id", self.field("id")), field]);
    }

    fn refuse(&self, error: &Error) {
        self.answer("plumbline:error", ("message", error.to_string().into()));
    }

    async fn obey(self, app: App, supplier: StoredValue<String>) {
        let request = match self.field("type").as_string().as_deref() {
            Some("plumbline:load") => {
                supplier.set_value(self.origin.clone());
                self.load(app).await
            }
            Some("plumbline:settings") => self.steer(app).await,
            _ => return,
        };
        match request {
            Err(error) => self.refuse(&error),
            Ok(request) => spawn_local(async move {
                self.report(app, request).await.inspect_err(|error| self.refuse(error)).ok();
            }),
        }
    }

    async fn load(&self, app: App) -> Result<Request, Error> {
        let data = self.field("data");
        let is_bytes = data.is_instance_of::<ArrayBuffer>() || ArrayBuffer::is_view(&data);
        if !data.is_string() && !data.is_instance_of::<Blob>() && !is_bytes {
            return Err(Error::new("“data” must be text, a Blob or an ArrayBuffer."));
        }
        let name = self.field("name").as_string().or_else(|| data.dyn_ref().map(File::name));
        let file = browser::file(name.as_deref().unwrap_or("predictions"), &data);
        // Settings that suited the last file may not suit this one.
        let settings = app.page.read_untracked().linked_settings().clone();
        let view =
            self.apply(View { settings, tab: app.address.read_untracked().tab.unwrap_or_default() })?;
        app.dispatch(Event::Supplied(file.name(), vec![Handle(file)], view.clone()));
        let data = app.page.read_untracked().reading();
        app.until(&|page| page.reading() != data).await;
        let failure = || app.page.read_untracked().unreadable().cloned().unwrap_or_else(cancelled);
        data.and_then(|data| Request::new(app, data, view)).ok_or_else(failure)
    }

    async fn steer(&self, app: App) -> Result<Request, Error> {
        app.until(&|page| page.reading().is_none()).await;
        let nothing = || Error::new("There is no data for these settings to apply to.");
        let (target, data, base) = steerable(app).ok_or_else(nothing)?;
        let view = self.apply(base)?;
        app.obey(Command::Screen(target, screen::Command::Show(view.clone())));
        Request::new(app, data, view).ok_or_else(nothing)
    }

    /// Lays the message's settings over the view's. `null` gives a key back to its default.
    fn apply(&self, View { mut settings, mut tab }: View) -> Result<View, Error> {
        let given = self.field("settings");
        let entries = match () {
            () if given.is_null_or_undefined() => Array::new(),
            () if given.is_object() && !given.is_array() => Object::entries(given.unchecked_ref()),
            () => return Err(Error::new("“settings” must be an object, such as {bins: 10}.")),
        };
        for entry in entries.iter().map(JsCast::unchecked_into::<Array>) {
            let key = entry.get(0).as_string().unwrap_or_default();
            let values = Array::of1(&entry.get(1)).flat(1).to_vec();
            let values: Option<Vec<String>> =
                values.iter().filter(|value| !value.is_null_or_undefined()).map(text).collect();
            let values = values.ok_or_else(|| {
                Error::new(format!("“{key}” must be text, a number, or an array of those."))
            })?;
            match key.as_str() {
                "tab" if values.is_empty() => tab = Default::default(),
                "tab" => {
                    let name = values.concat();
                    tab =
                        name.parse().map_err(|_| Error::new(format!("There is no tab called “{name}”.")))?;
                }
                _ => settings.set(&key, values)?,
            }
        }
        Ok(View { settings, tab })
    }

    async fn report(&self, app: App, request: Request) -> Result<(), Error> {
        match (request.is_supplied, self.field("figures").is_truthy()) {
            (false, false) => return Ok(()),
            (false, true) => return Err(Error::new("Figures are given only for data that this page sent.")),
            (true, false) => return request.outcome(app).await,
            (true, true) => request.outcome(app).await?,
        }
        let study = &request.study;
        let Some(Reply::Figures(figures)) =
            app.run_errand(study, Job::Figures(study.settings.pairs())).await?
        else {
            return Err(cancelled());
        };
        let figures = figures.serialize(&serde_wasm_bindgen::Serializer::json_compatible());
        self.answer("plumbline:figures", ("figures", figures.expect("figures are plain data")));
        Ok(())
    }
}

/// A view that the parent asked for, under way.
struct Request {
    data: Data,
    study: Study,
    is_supplied: bool,
}

impl Request {
    fn new(app: App, data: Data, view: View) -> Option<Self> {
        let is_supplied = app.page.read_untracked().desk_of(data)?.is_supplied();
        Some(Self { data, study: app.study(data, &view)?, is_supplied })
    }

    /// Waits for the run to end. One that was overtaken has not failed.
    async fn outcome(&self, app: App) -> Result<(), Error> {
        let is_own = |view: &View| view.settings == self.study.settings;
        let is_running = |desk: &Desk<_>| desk.screen.stage().and(desk.screen.running()).is_some_and(is_own);
        app.until(&|page| !page.desk_of(self.data).is_some_and(is_running)).await;
        let page = app.page.read_untracked();
        let setback = page.desk_of(self.data).and_then(|desk| desk.screen.setback());
        match setback.filter(|setback| is_own(&setback.study)).map(|setback| &setback.cause) {
            Some(Cause::Refused(error) | Cause::Died(error)) => Err(error.clone()),
            Some(Cause::Cancelled) | None => Ok(()),
        }
    }
}

/// The view that settings apply to. The reader's own file is out of bounds, since filtering it and
/// watching the frame's height would give its rows away.
fn steerable(app: App) -> Option<(Target, Data, View)> {
    let page = app.page.read_untracked();
    let is_arriving = page.desk(Target::Incoming).is_some_and(|desk| desk.screen.running().is_some());
    let has_report = page.desk(Target::Report).is_some();
    let target = if is_arriving || !has_report { Target::Incoming } else { Target::Report };
    let (data, view) = (page.desk(target)?.data, page.view(target)?);
    let is_own = matches!(app.study(data, view)?.dataset.source, Source::File(_));
    (!is_own).then(|| (target, data, view.clone()))
}

fn cancelled() -> Error {
    Error::new("The reader cancelled this, or opened something else.")
}

fn text(value: &JsValue) -> Option<String> {
    let number = || value.as_f64().map(|number| number.to_string());
    value.as_string().or_else(number).or_else(|| value.as_bool().map(|flag| flag.to_string()))
}
