//! Why a file or a setting cannot be used, and the ways out.

use serde::{Deserialize, Serialize};

/// Unusable input. It displays as a message for the user: what is wrong, where, and the way out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    choices: Vec<Choice>,
}

/// One answer to a question about the input. The page shows a button, the command line the flags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    /// Replaces these keys. A key that repeats is listed once for each value.
    pub settings: Vec<(String, String)>,
}

impl Choice {
    pub fn new<V: ToString>(
        label: impl Into<String>,
        settings: impl IntoIterator<Item = (&'static str, V)>,
    ) -> Self {
        let settings = settings.into_iter().map(|(key, value)| (key.to_owned(), value.to_string())).collect();
        Self { label: label.into(), settings }
    }
}

#[doc(hidden)]
impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), choices: Vec::new() }
    }

    pub fn with_choices(mut self, choices: impl IntoIterator<Item = Choice>) -> Self {
        self.choices.extend(choices);
        self
    }

    /// Says which of several files or sheets it is about.
    pub fn about(self, name: &str) -> Self {
        Self { message: format!("{name}: {}", self.message), ..self }
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }
}
