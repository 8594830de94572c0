//! The fixed explanations of uncertainty and abstention.

use crate::view::Term;

pub(in crate::view) const TERMS: &[Term] = &[
    Term {
        key: "decomposition",
        name: "Total uncertainty and its parts",
        short: "How unsure the ensemble is in all. It is the sum of what each member is unsure of and how \
             much the members disagree.",
        method: &[
            "For classes, the total is the entropy of the members' mean probabilities, the aleatoric part \
             is the mean of their entropies, and the epistemic part is the difference, their mutual \
             information.",
            "For a number, the aleatoric part is the mean of the members' variances, and the epistemic part \
             is the variance of their means, dividing by the number of members.",
            "Both are the ensemble's own view. A mistake that all members share shows in neither.",
        ],
    },
    Term {
        key: "aleatoric",
        name: "Aleatoric uncertainty",
        short: "Noise in the outcome itself, as in a coin toss. More rows do not reduce it, though better \
             features can.",
        method: &[],
    },
    Term {
        key: "epistemic",
        name: "Epistemic uncertainty",
        short: "The model's ignorance, seen as disagreement among its members. More training rows of the \
             same kind reduce it.",
        method: &[],
    },
    Term {
        key: "auacc",
        name: "AUACC and AURC",
        short: "The area under the curve of accuracy against coverage (AUACC, higher is better) or of error \
             against coverage (AURC, lower is better).",
        method: &[
            "Rows are ranked from most to least certain. The AUACC is the mean, over k from 1 to n, of the \
             accuracy of the first k; the AURC is the same for the error. Errors are spread evenly over \
             tied rows, so the order of the file never matters. With two classes, the prediction is the \
             likelier class and confidence is max(p, 1 − p).",
        ],
    },
    Term {
        key: "error-detection",
        name: "AUC for errors",
        short: "The chance that a wrong prediction is less certain than a right one. Guessing gives 0.5.",
        method: &["For a number, the largest tenth of the absolute errors count as wrong."],
    },
    Term {
        key: "abstention",
        name: "Certified abstention",
        short: "A threshold that hands the least certain rows to a person, chosen so that the target holds \
             with 95% confidence.",
        method: &[
            "For a target accuracy, thresholds are tried on the calibration rows from strict to loose, each \
             with an exact binomial test at 5%. The search stops at the first failure and takes the last \
             pass, so trying many needs no correction.",
            "For a target share kept, the threshold is the lowest-ranked calibration value that keeps that \
             share with 95% confidence. Test rows only check the result. Both guarantees assume independent \
             rows from an unchanging source.",
        ],
    },
    Term {
        key: "ensemble-size",
        name: "Number of members",
        short: "What the ensemble would score with fewer members or dropout passes.",
        method: &[
            "Each point is the mean over up to eight seeded subsets of that size. Disagreement among m \
             members understates that of an endless ensemble by a share of about 1/m, which is why the \
             epistemic estimate rises.",
        ],
    },
    Term {
        key: "rank-histogram",
        name: "Rank histogram",
        short: "Where each outcome falls among the members. If it behaves like one more member, every rank \
             is equally common.",
        method: &["An outcome's rank is the number of members under it, with ties placed at random."],
    },
    Term {
        key: "label-next",
        name: "Choosing rows to label",
        short: "A label teaches most where the members disagree. A row on which they are all unsure may be \
             plain noise.",
        method: &[
            "Rows are ranked by epistemic uncertainty, which for classes is the BALD criterion. Each is \
             ranked on its own, so the top of the list may hold near copies. Every line of the file is one \
             candidate, whatever its count or weight.",
        ],
    },
];
