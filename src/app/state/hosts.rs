//! What the controls and buttons in panels act on.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use plumbline::page::{Command, Edit, Page, Target};
use plumbline::view::{Action, Tab};

use super::App;
use crate::protocol::Saving;
use crate::ui::{Host, Made};

/// Acts on the report, whose settings are always valid.
pub struct ReportHost(pub App);

/// Acts on the draft, which may pass through settings that give no report.
pub struct DraftHost(pub App);

impl App {
    pub fn go(self, tab: Tab) {
        self.edit(Target::Report, Edit::new(&[], Some(tab)));
    }

    /// Returns false if the edit is refused at once.
    fn edit(self, target: Target, edit: Edit) -> bool {
        self.panels.seek(None);
        self.obey(Command::Edit(target, edit));
        self.page.read_untracked().desk(target).is_some_and(|desk| desk.screen.setback().is_none())
    }

    fn set(self, target: Target, key: &str, values: Vec<String>) -> bool {
        self.edit(target, Edit { settings: vec![(key.into(), values)], tab: None })
    }

    fn act(self, target: Target, action: &Action) {
        self.edit(target, Edit::new(&action.settings, action.tab));
        self.panels.seek(action.panel.clone());
    }

    /// Whether an embed lets the reader touch this key, or the tab bar for `tabs`. It is reactive.
    pub fn allows(self, key: &str) -> bool {
        self.address.read().allows(key)
    }

    /// It is reactive.
    pub fn shows_tabs(self) -> bool {
        self.allows("tabs") && !self.address.read().is_excerpt()
    }
}

impl Host for ReportHost {
    fn set(&self, key: &str, values: Vec<String>) -> bool {
        self.0.set(Target::Report, key, values)
    }

    fn act(&self, action: &Action) {
        self.0.act(Target::Report, action);
    }

    fn make(&self, name: &str) -> LocalBoxFuture<'static, Option<Made>> {
        self.0.make(Saving::Export(name.into())).boxed_local()
    }

    fn make_workbook(&self, name: &str) -> LocalBoxFuture<'static, Option<Made>> {
        self.0.make(Saving::Workbook(name.into())).boxed_local()
    }

    fn allows(&self, key: &str) -> bool {
        self.0.allows(key)
    }

    fn allows_action(&self, action: &Action) -> bool {
        let outline = self.0.outline.read();
        let is_reachable =
            |tab| tab == outline.tab || (self.0.shows_tabs() && outline.tabs.iter().any(|one| one.0 == tab));
        action.tab.is_none_or(is_reachable) && action.settings.iter().all(|(key, _)| self.allows(key))
    }
}

impl Host for DraftHost {
    fn set(&self, key: &str, values: Vec<String>) -> bool {
        self.0.set(self.0.page.with_untracked(Page::draft), key, values)
    }

    fn act(&self, action: &Action) {
        self.0.act(self.0.page.with_untracked(Page::draft), action);
    }

    fn make(&self, name: &str) -> LocalBoxFuture<'static, Option<Made>> {
        ReportHost(self.0).make(name)
    }
}
