//! What the page has to tell the reader. Messages are derived from the state, so none outlives its cause.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Problem,
    /// Work was left unfinished at the reader's wish.
    Stopped,
    Remark,
}

/// `C` is the command that a button gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Message<C> {
    pub level: Level,
    pub title: String,
    pub text: String,
    pub buttons: Vec<(String, C)>,
    /// A message that explains what is on screen cannot be closed.
    pub dismiss: Option<C>,
}

impl<C> Message<C> {
    pub fn new(level: Level, title: impl Into<String>, text: impl ToString, dismiss: Option<C>) -> Self {
        Self { level, title: title.into(), text: text.to_string(), buttons: Vec::new(), dismiss }
    }

    pub(super) fn button(mut self, label: &str, command: C) -> Self {
        self.buttons.push((label.into(), command));
        self
    }

    pub(super) fn map<D>(self, change: impl Fn(C) -> D) -> Message<D> {
        let Self { level, title, text, buttons, dismiss } = self;
        let buttons = buttons.into_iter().map(|(label, command)| (label, change(command))).collect();
        Message { level, title, text, buttons, dismiss: dismiss.map(change) }
    }
}
