//! Opens files, samples and links. The report on screen stays until the new one is ready.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, abortable};
use itertools::Itertools;
use leptos::prelude::*;
use leptos::task::spawn_local;
use plumbline::Error;
use plumbline::export::share::{Address, Source};
use plumbline::settings::Settings;
use plumbline::view::{Tab, samples};
use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;

use super::{App, Remedy, Study};
use crate::dataset::Dataset;
use crate::protocol::{Content, Handle, Job, Reply, Stage};
use crate::ui::browser;

impl App {
    /// Dropped and pasted files arrive through the file input too, even before this program has started.
    pub fn follow_file_input(self) {
        let input: HtmlInputElement =
            browser::find("#file").expect("index.html has a file input").unchecked_into();
        let target = input.clone();
        let take = move || {
            let files =
                input.files().into_iter().flat_map(|list| (0..).map_while(move |index| list.get(index)));
            let files: Vec<Handle> = files.map(Handle).collect();
            // Otherwise choosing the same file again, once it is mended, would be no change.
            input.set_value("");
            if !files.is_empty() {
                self.open_own(files);
            }
        };
        take();
        target.set_onchange(Some(Closure::<dyn Fn()>::new(take).into_js_value().unchecked_ref()));
    }

    fn open_own(self, files: Vec<Handle>) {
        let (name, address) = (name_of(&files), self.address.get_untracked());
        let source = Source::File(name.clone());
        // Settings in the address await a file only while no report has used them.
        let is_awaited =
            self.shown.read_untracked().is_none() && [&source, &Source::None].contains(&&address.source);
        let address = Address { source, ..if is_awaited { address } else { Address::default() } };
        self.open_and_show(
            name,
            async move {
                let study = self.load(Content::Files(files.clone()), address).await?;
                self.own_files.set_value(files.clone());
                self.continue_snapshot(study, files).await
            }
            .boxed_local(),
        );
    }

    /// If the screen holds a snapshot of these very files, the study takes over its settings and tab.
    async fn continue_snapshot(self, study: Study, files: Vec<Handle>) -> Result<Study, Error> {
        let snapshot = self.shown.get_untracked().filter(|shown| shown.dataset.is_snapshot());
        let Some(snapshot) = snapshot.filter(|_| !study.dataset.is_snapshot()) else { return Ok(study) };
        let answer =
            snapshot.dataset.answer(&Job::Match(files), &|stage| self.opening.set(Some(stage))).await?;
        let Some(Reply::Matched(settings)) = answer else {
            self.remark.set(Some(
                "This is not the file that the snapshot was made from, so it has a report of its own.".into(),
            ));
            return Ok(study);
        };
        self.remark
            .set(Some("This is the file that the snapshot was made from. The report is live again.".into()));
        Ok(Study { settings: Settings::from_pairs(settings)?, tab: snapshot.tab, ..study })
    }

    /// Opens what the address names, which is not what is on screen.
    pub(super) fn open_address(self, address: Address) {
        let own_files = self.own_files.get_value();
        let (name, content) = match &address.source {
            Source::Report(packed) => ("This link".into(), Content::Report(packed.clone())),
            Source::Data(packed) => ("This link".into(), Content::Data(packed.clone())),
            Source::File(name) if *name == name_of(&own_files) => (name.clone(), Content::Files(own_files)),
            Source::Sample(key) => {
                let key = key.clone();
                let study = async move { self.load(sample(&key).await?, address).await };
                return self.open_and_show("The sample".into(), study.boxed_local());
            }
            Source::File(name) => {
                self.remark.set(Some(format!(
                    "Open {name} again to carry on where you left off. Plumbline keeps no copy of it."
                )));
                return self.close();
            }
            Source::None | Source::Hosted(_) => return self.close(),
        };
        self.open_and_show(name, self.load(content, address).boxed_local());
    }

    /// Loads a file that the framing page sent. There is no study if other work took its place.
    pub async fn open_from_parent(self, file: Handle) -> Result<Option<Study>, Error> {
        // Settings that suited the last file may not suit this one.
        let mut address = Address { settings: self.linked.get_value(), ..self.address.get_untracked() };
        if !matches!(address.source, Source::Hosted(_)) {
            address.source = Source::None;
        }
        let name = file.0.name();
        let study = async move {
            let mut study = self.load(Content::Files(vec![file]), address).await?;
            Rc::get_mut(&mut study.dataset).expect("it has just been made").is_from_parent = true;
            Ok(study)
        };
        self.open(name, study.boxed_local()).await
    }

    async fn load(self, content: Content, address: Address) -> Result<Study, Error> {
        let dataset = Dataset::open(content, address.source, &|stage| self.opening.set(Some(stage))).await?;
        Ok(Study {
            dataset: Rc::new(dataset),
            settings: address.settings,
            tab: address.tab.unwrap_or(Tab::Overview),
        })
    }

    fn open_and_show(self, name: String, study: LocalBoxFuture<'static, Result<Study, Error>>) {
        let opening = self.open(name, study);
        spawn_local(async move { opening.await.into_iter().flatten().for_each(|study| self.show(study)) });
    }

    /// Replaces any opening under way with this one, at once.
    fn open(
        self,
        name: String,
        study: LocalBoxFuture<'static, Result<Study, Error>>,
    ) -> impl Future<Output = Result<Option<Study>, Error>> {
        self.abandon_opening();
        let (study, opener) = abortable(study);
        self.opener.set_value(Some(opener));
        self.opening.set(Some(Stage::new("Opening")));
        self.problem.set(None);
        self.draft.set(self.wanted());
        async move {
            let Ok(study) = study.await else { return Ok(None) };
            self.opening.set(None);
            study.map(Some).inspect_err(|error| {
                self.complain(format!("{name} could not be opened"), error.clone(), Remedy::None);
            })
        }
    }

    /// Waits until nothing is being opened.
    pub async fn opened(self) {
        while self.opening.read_untracked().is_some() {
            crate::wire::sleep(20).await;
        }
    }

    /// The aborted task drops its worker, which ends it in the middle of reading.
    pub(super) fn abandon_opening(self) {
        self.opener.get_value().inspect(|opener| opener.abort());
        self.opening.set(None);
        self.remark.set(None);
    }
}

fn name_of(files: &[Handle]) -> String {
    files.iter().map(|file| file.0.name()).join(", ")
}

async fn sample(key: &str) -> Result<Content, Error> {
    let sample =
        samples::sample(key).ok_or_else(|| Error::new(format!("There is no sample called “{key}”.")))?;
    let name = sample.file();
    let bytes = browser::asset(&format!("samples/{name}")).await?;
    Ok(Content::Files(vec![Handle(browser::file(&name, &bytes))]))
}
