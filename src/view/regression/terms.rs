//! The fixed explanations for predictions of a number.

use crate::view::Term;

pub(in crate::view) const TERMS: &[Term] = &[
    Term {
        key: "quantile-calibration",
        name: "Quantile calibration",
        short: "A 90% quantile is calibrated when 90% of outcomes fall at or under it. The curve checks \
             this at every level.",
        method: &[
            "The levels are those in the file. A mean and a standard deviation are read as a Gaussian and \
             checked at 5%, 10% and so on to 95%.",
            "Each quantile, and each central interval between two, gets a two-sided binomial test, and the \
             tests share 5% with those along the prediction. The model is called miscalibrated when a gap is beyond chance and also over \
             0.02, or a tail holds half, or 1.5 times, what it should. Over 0.10 is poor. A gap that is explained \
             by outcomes equal to their quantile does not count.",
            "An interval given only by its two ends is judged on its coverage alone. Where errors persist \
             over time, the tests count the rows for less.",
        ],
    },
    Term {
        key: "pit",
        name: "PIT histogram",
        short: "The probability integral transform places each outcome within its own predicted \
             distribution. For a calibrated model every place is equally likely, so the histogram is flat.",
        method: &[
            "Each bar spans two neighbouring quantile levels. Its height is the share of outcomes between \
             them, divided by the share there should be.",
        ],
    },
    Term {
        key: "mean-consistency",
        name: "Mean gap",
        short: "The mean outcome minus the mean prediction. It is positive when the model predicts too little.",
        method: &[
            "Adding the gap Δ to every prediction makes the two means agree, and lowers the mean squared \
             error on those rows by exactly Δ². The interval is a t interval. When all values lie in [0, \
             1], Hoeffding's inequality also gives ±√(2 ln(2/δ)/n) at δ = 0.05, whatever the distribution.",
            "This is a weak property: always predicting the mean outcome has it. A gap is called a bias \
             when it is beyond chance and over a tenth of the RMSE.",
        ],
    },
    Term {
        key: "quantile-consistency",
        name: "Quantile gap",
        short: "The share of outcomes at or under a predicted quantile, minus the share there should be.",
        method: &[
            "At level q, the shift is the ⌈qn⌉-th smallest of outcome − prediction. Adding it closes the \
             gap and cannot raise the pinball loss on those rows. Without ties, the DKW inequality bounds \
             the gap left on new rows by √(ln(2/δ)/2n) + 1/n, at δ = 0.05.",
        ],
    },
    Term {
        key: "shift-and-scale",
        name: "Shift and variance scaling",
        short: "A shift adds a constant to each prediction. Variance scaling also multiplies every standard \
             deviation by one factor.",
        method: &[
            "The shift gives the mean and each quantile its own constant. Variance scaling takes the \
             constant and the factor that together maximise the Gaussian likelihood. A straight line, for a \
             point prediction, is fitted by least squares.",
            "The recommendation comes from two-fold cross-validation within the calibration rows, on log \
             loss, pinball loss or squared error as the columns allow. A fix must beat the simpler one \
             beyond noise. Test rows can only rule it out.",
        ],
    },
    Term {
        key: "point-error",
        name: "MAE and RMSE",
        short: "The mean absolute error, and the root of the mean squared error, both in the outcome's \
             units. RMSE gives large errors more weight.",
        method: &[],
    },
    Term {
        key: "pinball",
        name: "Pinball loss",
        short: "The error of a quantile, charged unevenly so that the true quantile scores best.",
        method: &["With r = outcome − prediction, the pinball loss at level q is max(q·r, (q − 1)·r). The \
             headline is the mean over all levels. With many evenly spaced levels, twice that approaches \
             the CRPS."],
    },
    Term {
        key: "interval-score",
        name: "Interval score",
        short: "An interval's width plus a penalty for missing, so that neither a very wide nor a very \
             narrow interval can game it.",
        method: &[
            "For an interval that should miss a share α of outcomes, the interval score is its width plus \
             2/α times the distance from the outcome to the nearer end, if it lies outside.",
        ],
    },
    Term {
        key: "crps",
        name: "CRPS",
        short: "The continuous ranked probability score extends absolute error to a whole predicted \
             distribution, in the outcome's units.",
        method: &[
            "The CRPS is E|X − y| − ½ E|X − X′|, where X and X′ are drawn from the prediction. For a mean \
             and a standard deviation that is a Gaussian; for samples, or members without variances, it is \
             those values themselves.",
        ],
    },
    Term {
        key: "gaussian-log-loss",
        name: "Log loss of a Gaussian",
        short: "Minus the log of the density that the prediction gave the outcome. It can be negative, and \
             it punishes overconfidence hard.",
        method: &["The log loss is the mean of ½ ln(2πσ²) + (y − μ)²/(2σ²)."],
    },
];
