//! How strongly a name says "this is the prediction" or "this is what happened".

use crate::predictions::names::Name;
use words::*;

pub mod words {
    pub use crate::predictions::names::{MEMBER_WORDS, PREDICTION_WORDS, PROBABILITY_WORDS, SD_WORDS};

    /// They name a prediction when they stand alone, and often a feature when they do not.
    pub const SCORE_WORDS: &str = "score scores estimate estimated estimates est expected expectation output outputs decision fit guess \
 calc calculated computed projection projections projected proj";
    pub const MEAN_WORDS: &str = "mean mu point loc median";
    pub const MODEL_WORDS: &str = "model models xgb xgboost lgb lgbm lightgbm catboost gbm boosting rf forest lasso ridge \
        logistic logreg lr glm ols gam svm svr svc knn mlp nn cnn rnn lstm gru bert transformer regressor classifier \
        regression arima sarima sarimax ets prophet theta ensemble blend champion challenger baseline benchmark naive \
        persistence climatology system pct percent pop ctr xg hazard sim simulated modelled modeled oof";
    pub const UNCERTAINTY_WORDS: &str = "uncertainty unc aleatoric aleatory epistemic bald";
    pub const LOGIT_WORDS: &str = "logit logits logodds logprob logprobs";

    /// They can only mean what happened.
    pub const TRUTH_WORDS: &str = "true truth actual actuals observed obs observation observations gold groundtruth \
        gt oracle real measured realized realised outcome outcomes réel reel verdadero observado ist";
    /// They usually do, unless a column is named more strongly.
    pub const LABEL_WORDS: &str = "label labels target targets";
    pub const OUTCOME_HINTS: &str = "y class event events result response correct answer default defaulted defaults \
        bad won win winner clicked click churn churned died death dead mortality fraud converted conversion survived \
        attrition faulty defective readmitted diagnosis disease success status purchase purchased subscribed exited rain rained \
        experimental exp expt ref reference human stroke cancer readmit readmission sales demand";

    /// They add nothing to what the other words say.
    pub const FILLER_WORDS: &str = "y of the is as class classes label labels target value values val test oof cv raw \
        final calibrated pos positive ground indexed encoded data csv parquet gz";
    /// Something that was worked out from the outcome, or known before it.
    pub const DERIVED_WORDS: &str = "residual residuals resid resids error errors err diff mae mse rmse mape brier ape \
        logloss lag lagged prev previous prior past rolling roll shap feature features feat emb embedding threshold \
        cutoff cooksd leverage entropy ly enc encoding zscore";
    /// A figure that was set or asked for beforehand. It goes with the outcome, and is not it.
    pub const INTENT_WORDS: &str = "list listed listing asking budget budgeted plan planned quote quoted initial opening scheduled goal quota msrp decision action bet pick recommendation";
    /// Traits of a person, which are inputs far more often than outcomes.
    pub const TRAIT_WORDS: &str = "sex gender male female smoker smoking married marital senior partner dependents \
        race ethnicity urban rural education homeowner student";
    /// A column in other units than the one without such a word.
    pub const RESCALED_WORDS: &str = "scaled normalized normalised norm standardized standardised";
    /// A later value of a column that is also given for the present.
    pub const FUTURE_WORDS: &str = "next tomorrow future ahead fwd forward";
    /// What a model is measured against.
    pub const BASELINE_WORDS: &str = "baseline benchmark naive persistence climatology implied prior market consensus bookmaker vegas line dummy";
    /// They seldom name a prediction, though they may name what is predicted.
    pub const MEASURE_WORDS: &str = "horizon date time year month week day step count weight rank decile bin band \
        id index version type age";

    pub const LOWER_WORDS: &str = "lower lo low lwr lb lcl lci lpi lowerbound pessimistic inferior inférieure inferiore untere untergrenze";
    pub const UPPER_WORDS: &str = "upper hi high upr ub ucl uci upi up upperbound optimistic superior supérieure superiore obere obergrenze";
    /// They say how a prediction is given, and not whose it is.
    pub const PART_WORDS: &str = "bound bounds limit limite límite borne grenze sq squared interval intervals ci pi pis conf confidence credible hdi hpd \
        obs q p quantile quantiles quant pct percentile perc tau exceedance exceed poe th x l u var variance scale standard error total \
        predictive posterior indiv individual";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// It is named as something else.
    Against,
    Silent,
    /// `credit_score` for a prediction, `churn` for an outcome.
    Hint,
    /// A telling word among others: `xgb_prob`, `actual_sales`.
    Qualified,
    /// Nothing but telling words: `y_pred`, `label`. So is any role that the user gave.
    Plain,
}

impl Grade {
    pub fn points(self) -> f64 {
        f64::from(self as u8) - 1.0
    }
}

#[derive(Clone, Copy)]
pub struct Naming {
    pub prediction: Grade,
    pub outcome: Grade,
    pub is_probability: bool,
    /// The end of an interval, or a spread: it goes with a prediction, and is none itself.
    pub is_companion: bool,
}

impl Naming {
    pub fn new(name: &Name) -> Self {
        // A lone letter counts only in front: `p_win`, but not `latency_p50`.
        let tells = |(at, word): (usize, &String)| {
            Name::among(word, PROBABILITY_WORDS)
                && (word.len() > 1 || at == 0 || name.words[at - 1] == "y")
                && !(word == "risk" && at > 0 && name.words[at - 1] == "at")
        };
        let is_probability =
            name.words.iter().enumerate().any(tells) && !name.is("pvalue pval pvalues pvals");
        // `close_at_pred` is what was known when the prediction was made.
        let is_a_moment =
            name.words.windows(2).any(|pair| pair[0] == "at" && Name::among(&pair[1], PREDICTION_WORDS));
        let is_predicted = name.has(PREDICTION_WORDS) && !name.is("hat") && !is_a_moment;
        // A margin is as often the gap between the top two classes.
        let is_strong = is_probability || is_predicted || name.is_logit() && !name.is("margin");
        let is_truth =
            name.starts_with(TRUTH_WORDS) || name.ends_with("outcome actual observed truth obs gt");
        let is_lag = name.has("last") && name.has("year quarter month week season");
        let is_derived = name.has(DERIVED_WORDS) || name.is("hat") || is_lag || is_a_moment;
        let is_bound =
            name.has("lower upper lwr upr lcl ucl lo hi") || name.has("ci") && name.has("low high");
        let is_companion = is_bound
            || name.is_spread() && !name.ends_with(PREDICTION_WORDS)
            || name.is("pessimistic optimistic");

        let known = [PROBABILITY_WORDS, PREDICTION_WORDS, SCORE_WORDS, MEAN_WORDS, LOGIT_WORDS, FILLER_WORDS];
        let is_bare =
            name.others(&known).all(|word| Name::is_number(word) || Name::among(word, "log odds true"));
        let prediction = match () {
            () if is_probability && name.starts_with("outcome") && name.ends_with(PROBABILITY_WORDS) => {
                Grade::Qualified
            }
            () if name.starts_with("n num") && name.has("forecasts predictions") => Grade::Against,
            () if is_strong && (is_derived || is_truth && !is_predicted) => Grade::Hint,
            () if is_strong && is_bare => Grade::Plain,
            () if is_strong && name.ends_with(MEASURE_WORDS) => Grade::Hint,
            () if is_strong => Grade::Qualified,
            () if is_derived || is_truth => Grade::Against,
            () if name.has(SCORE_WORDS) && name.ends_with("percentile rank decile") => Grade::Silent,
            () if name.is("oof") => Grade::Qualified,
            () if is_bare && !name.has("raw") && (name.has(SCORE_WORDS) || name.has(MEAN_WORDS)) => {
                Grade::Qualified
            }
            () if name.has(SCORE_WORDS) || name.has(MODEL_WORDS) || name.is("z margin") => Grade::Hint,
            () if name.has(LABEL_WORDS) || name.is("y") || name.is(MEASURE_WORDS) => Grade::Against,
            () => Grade::Silent,
        };

        let known = [TRUTH_WORDS, FILLER_WORDS, "id ids idx index name"];
        let is_bare = name.others(&known).next().is_none();
        let is_named = name.has(TRUTH_WORDS)
            || name.has(LABEL_WORDS) && !name.joined().ends_with("ontarget") && !name.has("pseudo")
            || name.is("y ytest yval");
        let outcome = match () {
            () if is_derived
                || is_predicted && !is_truth
                || name.is("model modelname")
                || name.starts_with("choices options")
                || name.has("champion challenger") && name.has(SCORE_WORDS) =>
            {
                Grade::Against
            }
            () if name.has(LABEL_WORDS) && name.ends_with("date year month week day horizon type") => {
                Grade::Against
            }
            () if is_truth && !is_bare && !is_companion => Grade::Qualified,
            () if is_named && is_bare => Grade::Plain,
            () if is_strong || is_companion => Grade::Silent,
            () if is_named && !name.has(SCORE_WORDS) || name.is("class") => Grade::Qualified,
            () if name.starts_with("y") && name.words.len() == 2 && name.is_numbered() => Grade::Qualified,
            () if prediction == Grade::Qualified && !name.has("score scores") => Grade::Silent,
            () if name.has(OUTCOME_HINTS) => Grade::Hint,
            () => Grade::Silent,
        };
        Self { prediction, outcome, is_probability, is_companion }
    }
}

impl Name {
    /// Whether it names a kind of model and nothing else, as `XGBoost` and `Random Forest` do.
    pub(in crate::predictions::guess) fn is_an_algorithm(&self) -> bool {
        self.has(MODEL_WORDS)
            && (self.is("xgboost") || !self.has("pct percent pop ctr xg hazard system sim"))
            && (self.is(MODEL_WORDS)
                || self
                    .others(&[MODEL_WORDS, PREDICTION_WORDS, PROBABILITY_WORDS, "random gradient linear"])
                    .len()
                    == 0)
    }

    /// Whose prediction it is, or of what: `ARIMA-lo-90` and `arima_mean` both give `arima`.
    pub(in crate::predictions::guess) fn stem(&self) -> Vec<&str> {
        const GENERIC: [&str; 9] = [
            PREDICTION_WORDS,
            SCORE_WORDS,
            MEAN_WORDS,
            FILLER_WORDS,
            SD_WORDS,
            LOWER_WORDS,
            UPPER_WORDS,
            PART_WORDS,
            "model",
        ];
        self.others(&GENERIC).collect()
    }

    /// Whether all that hints at a prediction is a word such as `percent`, which features have too.
    pub(in crate::predictions::guess) fn is_only_a_share(&self) -> bool {
        let rest = self.others(&["pct percent pop"]).collect::<Vec<_>>().join(" ");
        let naming = Naming::new(&Name::new(&rest));
        self.has("pct percent pop")
            && !rest.is_empty()
            && naming.prediction <= Grade::Silent
            && naming.outcome <= Grade::Silent
    }

    /// Whether it is another name with a word such as `outcome` added.
    pub(in crate::predictions::guess) fn is_outcome_of(&self, other: &Name) -> bool {
        self.has(TRUTH_WORDS) && self.others(&[TRUTH_WORDS]).eq(other.words.iter())
    }

    /// Whether this outcome is what a prediction's name is about: `soh` for `predicted_soh`, or `result1` for `prob1`.
    pub(in crate::predictions::guess) fn is_subject_of(&self, prediction: &Name) -> bool {
        let is_in = |generic: &[&str]| {
            let mut subject = self.others(generic).peekable();
            subject.peek().is_some()
                && subject.all(|word| prediction.words.iter().any(|own| are_akin(own, word)))
        };
        is_in(&[TRUTH_WORDS, FILLER_WORDS, FUTURE_WORDS])
            || is_in(&[TRUTH_WORDS, FILLER_WORDS, OUTCOME_HINTS])
    }
}

/// The same word, perhaps with another ending: `readmit` and `readmitted`.
fn are_akin(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 5 && (a.starts_with(b) || b.starts_with(a))
}
