//! What differs between the kinds of model. Every match here is exhaustive, so a new kind must answer each.

use std::sync::Arc;

use super::{
    Binary, Censored, ClassScores, Classes, Event, Interval, Model, Numeric, Quantile, TopLabel, TopLabels,
};
use crate::stats::calibration::is_decided;
use crate::table::Values;

impl Model {
    /// The positive class, or the top label being right, where every case's own outcome is known.
    pub fn event(&self) -> Option<&Event> {
        match self {
            Self::Binary(Binary { event, .. })
            | Self::Classes(Classes { top: event, .. })
            | Self::TopLabel(TopLabel { top: event, .. }) => Some(event),
            Self::Censored(_) | Self::Numeric(_) => None,
        }
    }

    /// What calibration is about: [`Model::event`], or a risk with censored outcomes.
    pub fn risk(&self) -> Option<&Event> {
        self.event().or(self.censored().map(|model| &model.risk))
    }

    pub fn censored(&self) -> Option<&Censored> {
        match self {
            Self::Censored(censored) => Some(censored),
            Self::Binary(_) | Self::Classes(_) | Self::TopLabel(_) | Self::Numeric(_) => None,
        }
    }

    /// Whether it gives the probability of one event, with or without censoring.
    pub fn is_risk(&self) -> bool {
        self.is_binary() || self.censored().is_some()
    }

    /// What each case was predicted to be and what it was: the event, or the centre of a number.
    pub fn predicted_and_observed(&self) -> (Values, Values) {
        match self {
            Self::Binary(Binary { event, .. })
            | Self::Classes(Classes { top: event, .. })
            | Self::Censored(Censored { risk: event, .. })
            | Self::TopLabel(TopLabel { top: event, .. }) => (Arc::clone(&event.p), Arc::clone(&event.y)),
            Self::Numeric(model) => (centre(model), Arc::clone(&model.y)),
        }
    }

    pub fn binary(&self) -> Option<&Binary> {
        match self {
            Self::Binary(binary) => Some(binary),
            Self::Censored(_) | Self::Classes(_) | Self::TopLabel(_) | Self::Numeric(_) => None,
        }
    }

    pub fn classes(&self) -> Option<&Classes> {
        match self {
            Self::Classes(classes) => Some(classes),
            Self::Censored(_) | Self::Binary(_) | Self::TopLabel(_) | Self::Numeric(_) => None,
        }
    }

    pub fn numeric(&self) -> Option<&Numeric> {
        match self {
            Self::Numeric(numeric) => Some(numeric),
            Self::Censored(_) | Self::Binary(_) | Self::Classes(_) | Self::TopLabel(_) => None,
        }
    }

    pub fn is_binary(&self) -> bool {
        self.binary().is_some()
    }

    /// Whether its event is that the top label is right.
    pub fn is_about_top_label(&self) -> bool {
        match self {
            Self::Classes(_) | Self::TopLabel(_) => true,
            Self::Censored(_) | Self::Binary(_) | Self::Numeric(_) => false,
        }
    }

    /// Whether every class has a probability, which sets and entropies need.
    pub fn scores_each_class(&self) -> bool {
        match self {
            Self::Binary(_) | Self::Classes(_) => true,
            Self::Censored(_) | Self::TopLabel(_) | Self::Numeric(_) => false,
        }
    }

    pub fn class_names(&self) -> &[String] {
        match self {
            Self::Binary(binary) => &binary.names,
            Self::Classes(classes) => &classes.names,
            Self::TopLabel(top) => top.labels.as_ref().map_or(&[], |labels| &labels.names),
            Self::Censored(_) | Self::Numeric(_) => &[],
        }
    }

    /// The true class of a case with an outcome, where there are classes and it is no draw.
    pub fn true_class(&self, case: usize) -> Option<usize> {
        match self {
            Self::Binary(binary) => {
                Some(binary.event.y[case]).filter(|&y| is_decided(y)).map(|y| usize::from(y == 1.0))
            }
            Self::Classes(classes) => Some(classes.y[case] as usize),
            Self::TopLabel(top) => top.labels.as_ref().map(|labels| labels.y[case] as usize),
            Self::Censored(_) | Self::Numeric(_) => None,
        }
    }

    /// Whether a case has the same outcome as one of another model of this kind. `None` where the file only says
    /// whether each model was right, which may differ.
    pub(super) fn shares_outcome(
        &self,
        case: usize,
        other: &Self,
        its_case: usize,
        slack: f64,
    ) -> Option<bool> {
        let class = |model: &Self, case| Some(model.class_names()[model.true_class(case)?].to_lowercase());
        match self {
            Self::Binary(binary) => Some(binary.event.y[case] == other.event()?.y[its_case]),
            Self::Classes(_) => {
                // Two files may hold the classes in different orders, or under different names.
                let (own, theirs) = (self.true_class(case), other.true_class(its_case));
                let (names, its_names) = (self.class_names(), other.class_names());
                let name = own.map(|class| &names[class]);
                let is_alike = name.is_some() && name == theirs.map(|class| &its_names[class]);
                Some(is_alike || own == theirs && name.is_none_or(|name| !its_names.contains(name)))
            }
            Self::TopLabel(_) => Some(class(self, case)? == class(other, its_case)?),
            Self::Censored(Censored { follow_up: own, .. }) => {
                let other = &other.censored()?.follow_up;
                Some(
                    own.end(case) == other.end(its_case)
                        && (own.time(case) - other.time(its_case)).abs() <= 1e-6 * own.time(case),
                )
            }
            Self::Numeric(numeric) => {
                // One file may hold single precision, or fewer decimals.
                let (own, other) = (numeric.y[case], other.numeric()?.y[its_case]);
                Some((own - other).abs() <= slack.max(1e-6 * own.abs()))
            }
        }
    }

    /// A model as it was read, on these of its cases, of which the first `known` have outcomes.
    pub(super) fn gather(&self, cases: &[u32], known: usize) -> Self {
        let pick = |values: &Values, cases: &[u32]| {
            Arc::new(cases.iter().map(|&case| values[case as usize]).collect())
        };
        let codes = |codes: &[u32], cases: &[u32]| -> Vec<u32> {
            cases.iter().map(|&case| codes[case as usize]).collect()
        };
        let (all, known) = (|values: &Values| -> Values { pick(values, cases) }, &cases[..known]);
        let event = |event: &Event| Event {
            p: all(&event.p),
            y: pick(&event.y, known),
            logit: event.logit.as_ref().map(all),
        };
        match self {
            Self::Binary(binary) => {
                Self::Binary(Binary { event: event(&binary.event), names: binary.names.clone() })
            }
            Self::Classes(classes) => Self::Classes(Classes {
                top: event(&classes.top),
                names: classes.names.clone(),
                scores: ClassScores {
                    rows: Arc::new(codes(&classes.scores.rows, cases)),
                    ..classes.scores.clone()
                },
                y: codes(&classes.y, known),
                predicted: codes(&classes.predicted, cases),
            }),
            Self::TopLabel(label) => Self::TopLabel(TopLabel {
                top: event(&label.top),
                labels: label.labels.as_ref().map(|labels| TopLabels {
                    names: labels.names.clone(),
                    y: codes(&labels.y, known),
                    predicted: codes(&labels.predicted, cases),
                }),
            }),
            Self::Censored(model) => Self::Censored(Censored {
                risk: event(&model.risk),
                follow_up: Arc::new(model.follow_up.gather(known)),
                ..model.clone()
            }),
            Self::Numeric(numeric) => Self::Numeric(Numeric {
                y: pick(&numeric.y, known),
                mean: numeric.mean.as_ref().map(all),
                sd: numeric.sd.as_ref().map(all),
                quantiles: numeric
                    .quantiles
                    .iter()
                    .map(|q| Quantile { level: q.level, values: all(&q.values) })
                    .collect(),
                interval: numeric.interval.as_ref().map(|given| Interval {
                    lower: all(&given.lower),
                    upper: all(&given.upper),
                    level: given.level,
                }),
                draws: numeric.draws.as_ref().map(|draws| Arc::new(draws.gather(cases))),
            }),
        }
    }

    /// Without the quantiles and the interval whose levels another model lacks, so that their losses are alike.
    /// `None` if there are none to drop.
    pub fn cut_down_to(&self, other: &Self) -> Option<Self> {
        let (own, other) = (self.numeric()?, other.numeric()?);
        let mut kept = own.clone();
        kept.quantiles.retain(|own| other.quantiles.iter().any(|theirs| theirs.level == own.level));
        kept.interval.take_if(|own| other.interval.as_ref().is_none_or(|theirs| theirs.level != own.level));
        // A score of medians alone would pass for one of the whole forecast.
        if kept.mean.is_some()
            && kept.interval.is_none()
            && own.quantiles.len() > 1
            && kept.quantiles.iter().all(|own| own.level.value() == 0.5)
        {
            kept.quantiles.clear();
        }
        let is_smaller =
            kept.quantiles.len() < own.quantiles.len() || kept.interval.is_some() != own.interval.is_some();
        let is_left = kept.mean.is_some() || kept.interval.is_some() || !kept.quantiles.is_empty();
        (is_smaller && is_left).then_some(Self::Numeric(kept))
    }
}

/// One finite number for each case: the point prediction, else the interval's middle, else the middlemost quantile.
pub fn centre(model: &Numeric) -> Values {
    match (&model.mean, &model.interval) {
        (Some(mean), _) => Arc::clone(mean),
        (None, Some(given)) => middles(&given.lower, &given.upper),
        (None, None) => {
            let middlemost = model.quantiles.iter().min_by_key(|q| q.level.max(q.level.complement()));
            let values = &middlemost.expect("a numeric model holds some prediction").values;
            middles(values, values)
        }
    }
}

/// An interval with one finite end has that. One with none says nothing, so it gets the mean of the others.
fn middles(lower: &[f64], upper: &[f64]) -> Values {
    let middle =
        |(&low, &high): (&f64, &f64)| [low.midpoint(high), low, high].into_iter().find(|at| at.is_finite());
    let found = || lower.iter().zip(upper).map(middle);
    let usual = found().flatten().sum::<f64>() / found().flatten().count().max(1) as f64;
    Arc::new(found().map(|middle| middle.unwrap_or(usual)).collect())
}
