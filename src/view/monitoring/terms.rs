//! The glossary of monitoring.

use crate::view::Term;

pub const TERMS: &[Term] = &[
    Term {
        key: "replay",
        name: "Replaying a log",
        short: "The earliest rows are the reference. The rest are met in time order, a window at a time, as a \
                monitor in production would have met them.",
        method: &[
            "The reference is the calibration rows if the file marks them, and otherwise the earliest fifth. The \
             static conformal threshold is fitted on it, from the predictions as given. Rows with the same time \
             keep their order in the file.",
            "Calendar windows are in UTC, and weeks start on Monday. A rolling window pools a period with those \
             just before it, and is drawn at the last of them. A window without outcomes is a gap.",
        ],
    },
    Term {
        key: "alerts",
        name: "Alerts",
        short: "An alert needs a figure past its limit and too far out to be chance, so small windows stay quiet.",
        method: &[
            "An ECE alert needs p < 0.02/W, where W is the number of windows in a year (365 for windows of rows, \
             and 52 for quarters and years). A stable model then has about one year in fifty with a false alert.",
            "A window is under-covered when its coverage is more than the margin below target and its \
             beta-binomial p-value is under 0.01. The alert needs several in a row, with no gap and no shared \
             rows. It is critical at twice the margin. Runs shorter than three need a smaller p-value.",
        ],
    },
    Term {
        key: "diagnosis",
        name: "Diagnosis",
        short: "The reference is compared with the recent rows on seven aspects. The likely cause is the deepest \
                change, since it drags the others along.",
        method: &[
            "The recent rows are the last windows that hold a fifth of the replay, or only those since a current \
             alert began. An aspect has moved when the change is beyond chance, with 5% shared among all seven, \
             and large enough to matter.",
            "Discrimination is lost when AUC falls and the calibration slope falls away from 1; only retraining \
             mends that. A slope that does so by itself is \
             a change of confidence. A mean error that moves with the observed rate is \
             a new base rate, unless the mix of groups accounts for it. Recalibration mends those.",
            "The remedies are fitted on the earlier half of the recent rows and judged on the later half.",
        ],
    },
    Term {
        key: "psi",
        name: "Population stability index (PSI)",
        short: "How far a distribution has moved. Under 0.1 is usually read as stable, and over 0.25 as a large move.",
        method: &[
            "PSI = Σ (recent share − reference share) × ln(recent share / reference share), over a column's values \
             or over the reference's deciles.",
        ],
    },
    Term {
        key: "quantile-tracking",
        name: "Quantile tracking",
        short: "The threshold jumps up after each miss and creeps down after each hit, so it settles where misses \
                come at the allowed rate.",
        method: &[
            "From the static threshold, q ← q + step × (miss − α). Some textbooks call this ACI. The default step \
             is a tenth of the standard deviation of the reference's scores.",
            "If the scores stay within a range B, then after T rows the miss rate is within (B + step)/(step × T) \
             of α, whatever their order.",
        ],
    },
    Term {
        key: "aci",
        name: "Adaptive conformal inference (ACI)",
        short: "ACI asks the reference for more coverage after each miss and for less after each hit. When no \
                reference score is large enough, the set is unbounded: it holds everything and says nothing.",
        method: &[
            "αₜ ← αₜ + γ × (α − miss), never clipped (Gibbs and Candès 2021). The threshold is the conformal \
             quantile of the reference's scores at αₜ. At 0 or below it covers everything, and at 1 or above \
             nothing.",
            "After T rows the miss rate is within (max(α, 1 − α) + γ)/(γ × T) of α, whatever the scores.",
        ],
    },
    Term {
        key: "long-run-bound",
        name: "Long-run bound",
        short: "The furthest that coverage over the whole replay can be from its target, for any data at all. It \
                promises nothing for one window or one group.",
        method: &[],
    },
    Term {
        key: "featureless",
        name: "Forecasts that ignore the features",
        short: "Two forecasts that know nothing about a case, yet are right on average over any long sequence.",
        method: &[
            "The errors of repeating the last outcome cancel in pairs, so their mean is at most the outcomes' \
             range over T. Quantile tracking on the outcome itself is at or above it 1 − α of the time, within \
             its usual bound.",
        ],
    },
];
