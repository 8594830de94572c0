//! The fixed explanations of calibration.

use crate::view::Term;

pub(in crate::view) const TERMS: &[Term] = &[
    Term {
        key: "reliability",
        name: "Reliability diagram",
        short: "Rows with similar predictions are put in a bin, and the share that came true is plotted \
             against what was predicted. A calibrated model stays near the diagonal.",
        method: &[
            "Bins of equal width end at k/B and include their upper edge; 0 is in the first. Bins of equal \
             rows end at quantiles of the predictions and never divide a tie.",
            "The shaded band holds a perfect model’s observed rate 95 times in 100, bin by bin, so about \
             one bin in twenty strays outside it by luck.",
        ],
    },
    Term {
        key: "ece",
        name: "Expected calibration error (ECE)",
        short: "The average distance between what was predicted and what happened. An ECE of 0.05 means \
             that predictions are typically 5 points off.",
        method: &[
            "ECE = Σ (the bin’s share of rows) × |observed rate − mean prediction|. A binary model is \
             judged on its positive class, and a model with more classes on its top label.",
            "The 95% interval is for the ECE that these bins would show on unlimited rows. Noise inflates \
             the ECE, so the interval reaches further down than up.",
        ],
    },
    Term {
        key: "noise-floor",
        name: "Error by chance",
        short: "Even a perfect model shows some error on a limited number of rows, as a fair coin rarely \
             lands heads exactly half the time. Only error above this floor is evidence.",
        method: &[
            "It is the ECE to expect if every outcome were drawn with its predicted probability. Each bin’s \
             count of events is taken as binomial, or as normal when it is large, and the bins are combined \
             by a saddlepoint approximation.",
            "Weights enter the variance squared. With clusters, errors are summed within each cluster first.",
        ],
    },
    Term {
        key: "calibration-verdict",
        name: "The verdict",
        short: "A model is called miscalibrated only when its error is both beyond chance and large enough to matter.",
        method: &[
            "Three tests, of the overall gap, the slope and the ECE, share a 5% chance of a false alarm with \
             those of any classes. An error matters if it is over the limit for excellent, or over a fifth \
             of the rarer outcome’s rate. The bins on display play no part.",
            "A model is called calibrated only if the rows rule out twice the error that matters. Otherwise \
             there are too few rows to tell.",
        ],
    },
    Term {
        key: "mce",
        name: "Maximum calibration error (MCE)",
        short: "The gap between predicted and observed in the worst bin. A bin with few rows can make it \
             large by luck.",
        method: &["MCE = the largest |observed rate − mean prediction| over the bins that hold rows."],
    },
    Term {
        key: "brier",
        name: "Brier score",
        short: "The mean squared distance between prediction and outcome. Lower is better, and only honest \
             probabilities minimise it.",
        method: &[
            "The mean of (p − y)². With three or more classes, the squares are summed over the classes, so \
             it runs from 0 to 2.",
        ],
    },
    Term {
        key: "log-loss",
        name: "Log loss",
        short: "How surprised the model was by what happened, on average. Lower is better, and a confident \
             mistake costs a great deal.",
        method: &[
            "The mean of −ln(the probability given to what happened). Probabilities are clipped at 2.2e−16; \
             logits need no clipping.",
        ],
    },
    Term {
        key: "auc",
        name: "AUC",
        short: "The chance that a row with the event is ranked above a row without it: 0.5 is guessing and \
             1 is perfect. It says nothing about calibration.",
        method: &[
            "Ties count as half, and draws are left out. The 95% interval is DeLong’s, with errors summed \
             by cluster where there are clusters.",
        ],
    },
    Term {
        key: "accuracy",
        name: "Accuracy",
        short: "The share of rows where the likeliest outcome happened. With rare events, always saying \
             “no” scores well too.",
        method: &["A binary model predicts the event when p is at least 0.5. Draws are left out."],
    },
    Term {
        key: "corp",
        name: "CORP decomposition",
        short: "It splits the Brier score into miscalibration (MCB), which recalibration can remove, \
             discrimination (DSC), which is the model’s skill, and the uncertainty (UNC) of the outcomes \
             themselves.",
        method: &[
            "After Dimitriadis, Gneiting and Jordan (2021). The curve is the isotonic regression of \
             outcomes on predictions. MCB is the Brier score less the curve’s, UNC is the base rate’s, and \
             DSC is UNC less the curve’s.",
            "The curve is fitted on the rows it is scored on, so MCB is above 0 even for a perfect model. \
             The band and that floor come from 200 seeded redraws of the outcomes.",
        ],
    },
    Term {
        key: "smooth-ece",
        name: "Smooth ECE",
        short: "The ECE with a sliding window in place of bins, so that no choice of edges can change it.",
        method: &[
            "After Błasiok and Nakkiran (2023). The errors y − p are smoothed by a Gaussian reflected at 0 \
             and 1, and their absolute value is averaged. The kernel’s width is set equal to the result.",
        ],
    },
    Term {
        key: "kuiper",
        name: "Cumulative plot and Kuiper’s test",
        short: "Errors are added up from the lowest prediction to the highest. A calibrated model’s sum \
             wanders near 0; a steady climb or fall shows where the model is off.",
        method: &[
            "After Tygert. The statistic is the range of the running sum of y − p, from 0 and with ties \
             pooled, divided by √Σp(1 − p). Its p-value is that of the range of Brownian motion, which \
             needs a fair number of events.",
        ],
    },
    Term {
        key: "slope",
        name: "Calibration slope and intercept",
        short: "A slope under 1 means that predictions are too extreme, and over 1 too timid. An intercept \
             over 0 means that they are too low on the whole.",
        method: &[
            "The slope is from an unpenalised logistic regression of the outcome on logit p. The intercept \
             is from a second fit with the slope held at 1. Intervals are Wald’s.",
        ],
    },
    Term {
        key: "observed-expected",
        name: "Observed / expected",
        short: "The events that happened, divided by the number predicted. With rare events it shows what \
             the ECE hides: 2% against 1% is a doubled risk, but an ECE of only 0.01.",
        method: &[
            "Σy / Σp. The interval is Wilson’s for the observed rate, narrowed by the variance that the \
             predictions explain.",
        ],
    },
    Term {
        key: "spiegelhalter",
        name: "Spiegelhalter’s z",
        short: "It asks whether the Brier score is what the model itself would expect.",
        method: &["z = Σ(y − p)(1 − 2p) / √Σ(1 − 2p)²p(1 − p), with a two-sided normal p-value."],
    },
    Term {
        key: "mean-shift",
        name: "Mean consistency",
        short: "The weakest kind of calibration: the average prediction equals the average outcome. Adding \
             the gap to every prediction achieves it.",
        method: &["With Δ = mean y − mean p, adding Δ lowers the Brier score on these rows by exactly Δ². \
             Hoeffding’s inequality gives the interval Δ ± √(2·ln(40)/n), and assumes only that the rows, \
             or the clusters, are independent."],
    },
    Term {
        key: "classwise-ece",
        name: "Classwise ECE",
        short: "Each class’s probability is checked on its own, on every row, and the errors are averaged. \
             It finds faults that the top label hides.",
        method: &[
            "The mean over classes of the ECE of that class against the rest. It shrinks as classes are \
             added, since most probabilities are then near 0, so compare it with its own floor. The \
             verdicts share a 5% chance of a false alarm.",
        ],
    },
    Term {
        key: "grade-tests",
        name: "Binomial and Jeffreys tests",
        short: "Both ask whether a grade had more events than its predicted rate can explain. A small \
             p-value says that its risk is understated.",
        method: &["For n rows, d events and a mean prediction p, the binomial p-value is P(X ≥ d) with X ~ \
             Binomial(n, p). The Jeffreys p-value is the Beta(d + ½, n − d + ½) distribution function at p. \
             Both assume that events are independent."],
    },
    Term {
        key: "net-benefit",
        name: "Net benefit",
        short: "What acting on the model gains, in events caught per row, once false alarms are paid for.",
        method: &[
            "After Vickers and Elkin (2006). Acting on rows with p ≥ t has a net benefit of (true positives \
             − false positives × t/(1 − t)) / n.",
        ],
    },
];
