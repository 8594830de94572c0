//! Guesses the standard deviation or variance that goes with a predicted number.

use itertools::Itertools;

use super::numeric::MEAN_WORDS;
use super::profile::Profile;
use super::survey::Survey;
use crate::Choice;
use crate::predictions::names::{PREDICTION_WORDS, SD_WORDS};
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::{LOWER, MEAN, SD, VARIANCE};

const OTHER_SPREAD_WORDS: &str = "var variance 2 scale standard error total predictive posterior y";

pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    let Some(mean) = survey.of(roles, &MEAN).filter(|_| roles.is_open(&SD) && roles.is_open(&VARIANCE))
    else {
        return;
    };
    // One strange word may name the model. More make it a feature, such as `emp.var.rate`.
    let known = [SD_WORDS, OTHER_SPREAD_WORDS, PREDICTION_WORDS, MEAN_WORDS, &mean.name.words.join(" ")];
    let spreads = survey.free_where(roles, |profile| {
        let name = &profile.name;
        // Features are often called var1, var2 and so on.
        let is_variance = name.is_variance() && (!name.is_numbered() || name.is("sigma2"));
        // Beside an interval, a standard error is that of the mean.
        let is_sd = (name.is_sd() || name.is("scale")) && !(name.has("se stderr") && roles.has(&LOWER));
        (is_sd || is_variance) && name.other_words(&known) <= 1 && !name.has("roll rolling lag")
    });
    let (logarithms, plain): (Vec<&Profile>, _) =
        spreads.into_iter().partition(|profile| profile.name.has("log ln"));
    let positive = plain.into_iter().filter(|profile| profile.share(|value| value >= 0.0) > 0.9);
    match positive.min_by_key(|profile| profile.name.is_variance()) {
        Some(spread) => assign(spread, roles),
        None => roles.notices.extend(logarithms.first().map(|profile| {
            Notice::warning(format!(
                "“{}” is a logarithm, so it is not used as the spread. Add a column with its exponential.",
                profile.title()
            ))
        })),
    }
}

fn assign(spread: &Profile, roles: &mut Roles) {
    roles.assign(if spread.name.is_variance() { &VARIANCE } else { &SD }, [spread.title()]);
    if spread.numbers.len() > 1 && spread.filled().all_equal() {
        let text =
            format!("“{}” is taken as the spread, though it is the same on every row.", spread.title());
        let unused = Choice::new("It is a setting of the model", [(SD.name, ""), (VARIANCE.name, "")]);
        roles.notices.push(Notice::note(text).or(unused));
    }
}
