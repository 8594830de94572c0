//! Settings that give columns their roles. Changing one validates the predictions anew.

use strum::{AsRefStr, Display, EnumString, VariantNames};

use super::key::{Optional, Repeated, Spec};
use super::parse;
use crate::stats::Level;

#[rustfmt::skip]
pub const KEYS: &[&dyn Spec] = &[
    &KIND, &OUTCOME, &POSITIVE, &PROBABILITY, &LOGIT, &RATING, &SCALE, &CONFIDENCE, &PREDICTED,
    &DURATION, &HORIZON, &SURVIVAL, &CENSORED, &COMPETING,
    &CLASS_ID, &CLASS_NAME, &NORMALIZE, &BAD_ROWS, &EMPTY_OUTCOME, &OUTPUT_TYPE,
    &MEAN, &SD, &VARIANCE, &LOWER, &UPPER, &LEVEL, &QUANTILE, &QUANTILE_LEVEL,
    &DRAW, &DRAW_ID, &BOUNDARY, &ERROR, &SERIES, &LEAD, &ORIGIN, &TRANSFORM, &DUPLICATES,
    &MEMBER, &MEMBER_VARIANCE, &ID, &MEMBER_ID, &ALEATORIC, &EPISTEMIC, &UNCERTAINTY, &UNCERTAINTY_AS,
    &RIVAL, &MODEL, &PRIMARY, &TIME, &SPLIT, &WEIGHT, &COUNT, &CLUSTER, &WHERE, &TAKE,
    &TRIALS, &NON_EVENTS, &TOTALS,
];

const fn one(name: &'static str, help: &'static str) -> Optional<String> {
    Optional { name, parse: parse::text, help }
}

const fn many(name: &'static str, help: &'static str) -> Repeated<String> {
    Repeated { name, parse: parse::text, help }
}

pub const OUTCOME: Repeated<String> =
    many("outcome", "The column that says what happened, or one for each class or label");
pub const POSITIVE: Optional<String> =
    one("positive", "The outcome value that counts as the event, or several as “A or B”");
pub const PROBABILITY: Repeated<String> =
    many("probability", "The probability column, or one for each class or label");
pub const LOGIT: Repeated<String> = many("logit", "The logit column, or one for each class or label");
pub const RATING: Optional<String> =
    one("rating", "A score that is not a probability; one is fitted to it, out of fold");
pub const CONFIDENCE: Optional<String> = one("confidence", "The probability of the predicted class");
pub const PREDICTED: Optional<String> = one("predicted", "The predicted class");
pub const CLASS_ID: Optional<String> = one("class-id", "In a long file, the column that names the class");
pub const CLASS_NAME: Repeated<String> =
    many("class-name", "The outcome value of each class column, in their order");
pub const DURATION: Optional<String> =
    one("duration", "Each row's follow-up time, where outcomes are censored");
pub const SURVIVAL: Optional<String> = one("survival", "The predicted chance of no event by the horizon");
pub const CENSORED: Repeated<String> =
    many("censored", "The status of a censored row; any other but the positive one is a competing event");
pub const COMPETING: Optional<String> =
    one("competing", "A column that marks competing events, where the status does not");
pub const HORIZON: Optional<f64> = Optional {
    name: "horizon",
    parse: parse::positive,
    help: "The time that a risk is for, in the units of the follow-up time",
};
pub const MEAN: Optional<String> = one("mean", "The point prediction of a number");
pub const SD: Optional<String> = one("sd", "The prediction's standard deviation");
pub const VARIANCE: Optional<String> = one("variance", "The prediction's variance");
pub const LOWER: Optional<String> = one("lower", "The lower end of a prediction interval");
pub const UPPER: Optional<String> = one("upper", "The upper end of a prediction interval");
pub const QUANTILE: Repeated<String> = many("quantile", "A quantile column, as COLUMN or COLUMN@0.1");
pub const QUANTILE_LEVEL: Optional<String> = one("quantile-level", "In a long file, the column of levels");
pub const BOUNDARY: Optional<String> =
    one("boundary", "The column that says lower or upper, where quantile-level holds an interval's range");
pub const DRAW: Repeated<String> =
    many("draw", "A column for each sample of a forecast, or the one of a long file");
pub const DRAW_ID: Optional<String> = one("draw-id", "In a long file, the column that numbers the samples");
pub const ERROR: Optional<String> = one("error", "Outcome minus prediction, in a file that has neither");
pub const SERIES: Repeated<String> = many("series", "A column that names the series that a forecast is of");
pub const LEAD: Optional<String> = one("lead", "The column of forecast horizons");
pub const ORIGIN: Optional<String> = one("origin", "The date on which a forecast was made");
pub const MEMBER: Repeated<String> = many("member", "A column for each ensemble member or dropout pass");
pub const MEMBER_VARIANCE: Repeated<String> = many("member-variance", "A variance column for each member");
pub const ID: Repeated<String> = many("id", "In a long file, a column that names the case");
pub const MEMBER_ID: Optional<String> = one("member-id", "In a long file, the column that names the member");
pub const ALEATORIC: Optional<String> = one("aleatoric", "Ready-made aleatoric uncertainty");
pub const EPISTEMIC: Optional<String> = one("epistemic", "Ready-made epistemic uncertainty");
pub const UNCERTAINTY: Optional<String> = one("uncertainty", "Ready-made total uncertainty");
pub const RIVAL: Repeated<String> = many("rival", "Another model's prediction column, to compare");
pub const MODEL: Optional<String> = one("model", "The column that names stacked models");
pub const PRIMARY: Optional<String> = one("primary", "Which model the report is about; else the first");
pub const TIME: Optional<String> = one("time", "The date or time column, or (row order)");
pub const SPLIT: Optional<String> = one("split", "The column that holds calibration or test");
pub const WEIGHT: Optional<String> = one("weight", "Each row's importance weight");
pub const COUNT: Optional<String> = one("count", "How many identical rows each row stands for");
pub const TRIALS: Optional<String> =
    one("trials", "The column of trials, when the outcome counts events among them");
pub const NON_EVENTS: Optional<String> =
    one("non-events", "In place of trials, the column that counts the rest");
pub const CLUSTER: Optional<String> = one("cluster", "The column shared by rows that are not independent");

/// The value of `time` that says that the rows are in time order.
pub const ROW_ORDER: &str = "(row order)";

pub const LEVEL: Optional<Level> = Optional {
    name: "level",
    parse: |text| {
        let percent = text.trim_end_matches('%').parse().ok().filter(|&value: &f64| value > 1.0);
        percent.and_then(|value| Level::new(value / 100.0)).map_or_else(|| parse::level(text), Ok)
    },
    help: "The nominal coverage of lower and upper, such as 0.9",
};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PredictionKind {
    Binary,
    Classes,
    TopLabel,
    Labels,
    Number,
    Samples,
    Survival,
}

pub const KIND: Optional<PredictionKind> = Optional {
    name: "kind",
    parse: parse::choice,
    help: "The kind of prediction: binary, classes, top-label, labels, number, samples or survival",
};

pub const TOTALS: Optional<bool> = Optional {
    name: "totals",
    parse: parse::switch,
    help: "In a table of trials, yes leaves out the rows that look like totals, and no keeps them",
};

pub const NORMALIZE: Optional<bool> = Optional {
    name: "normalize",
    parse: parse::switch,
    help: "yes divides class probabilities by their sum",
};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Transform {
    None,
    /// ln(1 + x).
    Log,
}

pub const TRANSFORM: Optional<Transform> = Optional {
    name: "transform",
    parse: parse::choice,
    help: "log judges ln(1 + x) of predicted numbers and their outcomes; none takes them as they are",
};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Duplicates {
    First,
    Last,
}

pub const DUPLICATES: Optional<Duplicates> = Optional {
    name: "duplicates",
    parse: parse::choice,
    help: "In a long file, which to keep of the rows that repeat a forecast: the first or the last",
};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BadRows {
    Skip,
    Clamp,
}

pub const BAD_ROWS: Optional<BadRows> = Optional {
    name: "bad-rows",
    parse: parse::choice,
    help: "For many rows with values out of range: skip them, or clamp probabilities to 0 and 1",
};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum EmptyOutcome {
    Waiting,
    Negative,
}

pub const EMPTY_OUTCOME: Optional<EmptyOutcome> = Optional {
    name: "empty-outcome",
    parse: parse::choice,
    help: "Whether an empty outcome is still to come (waiting), or means that there was no event (negative)",
};

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Scale {
    Fraction,
    Percent,
    #[strum(serialize = "out-of-ten")]
    OutOfTen,
    /// Hundredths of a percent.
    #[strum(serialize = "basis-points")]
    BasisPoints,
    /// ln p.
    Log,
    /// −ln p.
    #[strum(serialize = "negative-log")]
    NegativeLog,
    /// For members, which have no key of their own for logits.
    Logit,
}

pub const SCALE: Optional<Scale> = Optional {
    name: "scale",
    parse: parse::choice,
    help: "Whether probabilities run from 0 to 1 (fraction), to 10 (out-of-ten), to 100 (percent), to 10,000 (basis-points), or are ln p (log) or −ln p (negative-log); members may be logit",
};

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Spread {
    Variance,
    Sd,
}

pub const UNCERTAINTY_AS: Optional<Spread> = Optional {
    name: "uncertainty-as",
    parse: parse::choice,
    help: "Whether ready-made uncertainty about a number is a variance or an sd",
};

pub const WHERE: Repeated<(String, String)> = Repeated {
    name: "where",
    parse: column_and_value,
    help: "Keep only rows with COLUMN=VALUE or COLUMN=LOW..HIGH; values of one column are alternatives",
};

pub const TAKE: Optional<u32> = Optional {
    name: "take",
    parse: parse::whole::<1, 1_000_000_000>,
    help: "Keep only this many cases, drawn at random with the seed",
};

pub const OUTPUT_TYPE: Optional<(String, String)> = Optional {
    name: "output-type",
    parse: column_and_value,
    help: "In a file that mixes types of forecast, the rows to read, as COLUMN=VALUE",
};

fn column_and_value(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((column, value)) if !column.is_empty() => Ok((column.trim().into(), value.trim().into())),
        _ => Err("COLUMN=VALUE".into()),
    }
}
