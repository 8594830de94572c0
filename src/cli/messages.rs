//! What goes to standard error. Where the page shows a button, the terminal names the flags.

use itertools::Itertools;
use plumbline::Error;
use plumbline::view::{Finding, Tone};

pub fn refusal(error: &Error) -> String {
    let choices = error.choices().iter().map(|choice| (&choice.label, &choice.settings));
    with_choices("error", &error.to_string(), choices)
}

pub fn notice(notice: &Finding) -> String {
    let choices = notice.actions.iter().map(|action| (&action.label, &action.settings));
    with_choices(if notice.tone >= Tone::Warning { "warning" } else { "note" }, &notice.text, choices)
}

fn with_choices<'a>(
    kind: &str,
    text: &str,
    choices: impl Iterator<Item = (&'a String, &'a Vec<(String, String)>)>,
) -> String {
    let choices = choices.map(|(label, settings)| format!("  {label}: {}", flags(settings)));
    // Cells and column names must not reach the terminal as escape sequences.
    [format!("{kind}: {text}")]
        .into_iter()
        .chain(choices)
        .map(|line| line.replace(char::is_control, " "))
        .join("\n")
}

/// An empty value only clears a key, which is not needed beside a flag that replaces it.
fn flags(settings: &[(String, String)]) -> String {
    let only_clears = settings.iter().all(|(_, value)| value.is_empty());
    let needed = settings
        .iter()
        .filter(|(key, value)| only_clears || !value.is_empty() || key == "member-id" || key == "model");
    needed.map(|(key, value)| format!("--{key} {}", shell_word(value))).join(" ")
}

fn shell_word(value: &str) -> String {
    let is_plain = !value.is_empty()
        && value.chars().all(|letter| letter.is_alphanumeric() || "_-.,@=".contains(letter));
    if is_plain { value.into() } else { format!("'{}'", value.replace('\'', r"'\''")) }
}
