//! What the controls and buttons in the Lab's panels do.

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::lab::{Job, Reply};
use plumbline::view::Action;

use super::state::{Lab, ask};
use crate::ui::{Host, Made, browser};

impl Lab {
    /// The one reply to a job. The reader is told of a refusal.
    async fn answer(self, job: Job) -> Option<Reply> {
        let reply = match ask(job).await {
            Ok(mut replies) => replies.next().await?,
            Err(error) => Err(error),
        };
        match reply {
            Ok(Reply::Refused(error)) | Err(error) => self.complain(error),
            Ok(reply) => return Some(reply),
        }
        None
    }

    async fn open_dashboard(self, name: String) {
        let Some(Reply::Address(url)) = self.answer(Job::Open { name, page: browser::own_base() }).await
        else {
            return;
        };
        // A frame that may not open a tab shows the dashboard itself, and Back returns to the Lab.
        if !matches!(window().open_with_url(&url), Ok(Some(_))) {
            window().location().assign(&url).ok();
        }
    }
}

impl Host for Lab {
    fn set(&self, key: &str, values: Vec<String>) -> bool {
        self.change(|link| link.with(key, &values.concat()));
        true
    }

    fn act(&self, action: &Action) {
        match &action.panel {
            Some(predictions) => spawn_local(self.open_dashboard(predictions.clone())),
            None => self
                .change(|link| action.settings.iter().fold(link, |link, (key, value)| link.with(key, value))),
        }
    }

    fn make(&self, name: &str) -> LocalBoxFuture<'static, Option<Made>> {
        let answer = self.answer(Job::Make { name: name.into(), page: browser::own_base() });
        let file = async {
            let Reply::Made(artifact) = answer.await? else { return None };
            Some(Made { file: browser::file(&artifact.file_name, &artifact.text.into()), remark: None })
        };
        file.boxed_local()
    }

    fn allows(&self, key: &str) -> bool {
        self.panels.address.read().allows(key)
    }

    fn allows_action(&self, action: &Action) -> bool {
        action.settings.iter().all(|(key, _)| self.allows(key))
    }

    fn takes_picks(&self, chart: &str) -> bool {
        chart.starts_with("map-") && self.allows("added")
    }

    fn pick(&self, x: f64, y: f64) {
        self.change(|link| link.with_place(x, y));
    }
}
