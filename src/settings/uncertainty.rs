//! Settings for abstention and for choosing what to label.

use strum::{AsRefStr, EnumString, VariantNames};

use super::key::{Defaulted, Optional, Spec};
use super::parse;
use crate::stats::Level;

pub(super) const KEYS: &[&dyn Spec] =
    &[&ABSTAIN_BY, &ABSTAIN_FOR, &TARGET_ACCURACY, &TARGET_COVERAGE, &TOLERANCE, &LABEL_BUDGET];

/// A way to rank rows from most to least certain.
#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Doubt {
    Confidence,
    Entropy,
    /// The total variance, or a ready-made total.
    Total,
    Aleatoric,
    Epistemic,
    /// Of the model's own interval.
    Width,
}

pub const ABSTAIN_BY: Optional<Doubt> = Optional {
    name: "abstain-by",
    parse: parse::choice,
    help: "What decides which rows to defer: confidence, entropy, total, aleatoric, epistemic or width",
};

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Goal {
    Accuracy,
    Coverage,
}

pub const ABSTAIN_FOR: Optional<Goal> = Optional {
    name: "abstain-for",
    parse: parse::choice,
    help: "Which target to certify: accuracy or coverage; by default the one that is given",
};

pub const TARGET_ACCURACY: Optional<Level> = Optional {
    name: "target-accuracy",
    parse: parse::level,
    help: "The share of kept rows that must be right; by default a round step up from the model's own",
};

pub const TARGET_COVERAGE: Defaulted<Level> = Defaulted {
    name: "target-coverage",
    default: "0.8",
    parse: parse::level,
    help: "The share of rows that must be kept",
};

pub const TOLERANCE: Optional<f64> = Optional {
    name: "tolerance",
    parse: parse::positive,
    help: "How close a predicted number must be to count as right; by default what four rows in five meet",
};

pub const LABEL_BUDGET: Defaulted<u32> = Defaulted {
    name: "label-budget",
    default: "100",
    parse: parse::whole::<1, 1_000_000>,
    help: "How many rows to choose for labelling",
};
