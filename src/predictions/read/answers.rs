//! Written answers that would count as wrong for their form alone.

use crate::predictions::names::Name;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Error;
use crate::predictions::labels::Levels;
use crate::predictions::roles::quoted;

/// More classes than this are free answers, and not a question's options.
const MOST_OPTIONS: usize = 26;

/// Refuses if over 1% of the answers name the true one in another way: "B) Paris", "**B**" or "the Nile.".
pub(super) fn check(
    [predicted, actual]: [&Levels; 2],
    column: &str,
    rows: usize,
    key: &dyn Fn(&String) -> String,
) -> Result<(), Error> {
    let [said, truths] = [predicted, actual].map(|levels| levels.names.iter().map(key).collect_vec());
    let [all_said, classes] = [&said, &truths].map(|keys| keys.iter().collect::<FxHashSet<_>>());
    let pairs = (0..rows as u32).map(|row| (predicted.at(row) as usize, actual.at(row) as usize));
    let pairs = pairs.filter(|&(own, truth)| own < said.len() && truth < truths.len()).counts();
    let is_unparsed = |&(own, truth): &(usize, usize)| {
        let (answer, right) = (&predicted.names[own], &actual.names[truth]);
        let names_an_option = || {
            classes.len() <= MOST_OPTIONS
                && options_in(answer).any(|part| classes.contains(&key(&part.into())))
        };
        // Where both columns use both spellings, they are two classes.
        let is_restyled = || {
            said[own] != truths[truth]
                && !(classes.contains(&said[own])
                    && all_said.contains(&truths[truth])
                    && classes.len() <= MOST_OPTIONS)
                && right
                    .split(['|', ';', ',', '/'])
                    .flat_map(|part| part.split(" or "))
                    .filter(|part| !Name::is_number(part))
                    .chain([&**right])
                    .any(|alias| bare(alias).is_some_and(|alias| Some(alias) == bare(answer)))
        };
        let is_in_a_sentence = || {
            right.len() > 2
                && right.starts_with(char::is_alphabetic)
                && bare(answer)
                    .zip(bare(right))
                    .is_some_and(|(answer, right)| answer.ends_with(&format!(" is {right}")))
        };
        !classes.contains(&said[own]) && (names_an_option() || is_in_a_sentence()) || is_restyled()
    };
    let unparsed = pairs.into_iter().filter(|(pair, _)| is_unparsed(pair)).sorted().collect_vec();
    let count: usize = unparsed.iter().map(|(_, rows)| rows).sum();
    let Some(&((own, truth), _)) = unparsed.first().filter(|_| count * 100 > rows) else { return Ok(()) };
    Err(Error::new(format!(
        "In {count} rows “{column}” names a class with more text or in another form, as in {} beside {}, and would count as wrong. Write both in the same way, or choose a column that says whether each answer was right.",
        quoted([&predicted.names[own]]),
        quoted([&actual.names[truth]])
    )))
}

/// The letter at the start of an answer, or what ends it.
fn options_in(answer: &str) -> impl Iterator<Item = &str> {
    let first = answer.trim_start_matches('(').split_once([')', ':', '.']).map(|parts| parts.0);
    let last = answer.rsplit_once(": ").or(answer.rsplit_once(" is ")).map(|parts| parts.1);
    let parts =
        [first, last].into_iter().flatten().map(|part| part.trim_matches(|own: char| !own.is_alphanumeric()));
    parts.filter(|part| part.starts_with(char::is_alphabetic))
}

/// Without the marks around it, its thousands separators or a leading article. `None` if nothing is left.
fn bare(answer: &str) -> Option<String> {
    let plain = answer.to_lowercase().replace("\\boxed", "").replace(',', "");
    let plain = plain
        .trim_matches(|own: char| own.is_whitespace() || "*_`'\"“”()[]{}$!?:".contains(own))
        .trim_end_matches(['.', '*']);
    let rest = ["the ", "an ", "a "].iter().find_map(|article| plain.strip_prefix(article)).unwrap_or(plain);
    Some(rest.to_owned()).filter(|own| !own.is_empty())
}
