//! Notices when class columns predict the labels far better under another matching.

use itertools::Itertools;

use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::Fit;
use crate::settings::columns::CLASS_NAME;
use crate::stats::InOrder;
use crate::{Choice, Error};

/// With more classes, a sample is too small to show another order of the labels.
pub const MOST_REORDERED: usize = 30;

/// The first of a tie.
pub fn top(p: &[f64]) -> usize {
    (1..p.len()).fold(0, |top, class| if p[class] > p[top] { class } else { top })
}

/// The question, and the fit under the better matching. `labels` has each column's label as things stand; if nothing
/// speaks for that matching, it `is_arbitrary`, and there is always a question.
pub fn other_order(
    rows: &[(Vec<f64>, usize)],
    labels: &[Option<&str>],
    is_arbitrary: bool,
    own: &Candidate,
) -> Option<(Error, Fit)> {
    let labels: Vec<&str> =
        labels.iter().copied().collect::<Option<_>>().filter(|all: &Vec<_>| all.len() <= MOST_REORDERED)?;
    // For each class, its mean probabilities less those of all rows: its own column stands out whatever the base rates.
    let mean = |class: Option<usize>, column: usize| {
        let own = rows
            .iter()
            .filter(|(_, own)| class.is_none_or(|class| class == *own))
            .map(|(p, _)| p[column])
            .collect_vec();
        own.iter().sum::<f64>() / own.len() as f64
    };
    let overall = (0..labels.len()).map(|column| mean(None, column)).collect_vec();
    let pairs = (0..labels.len()).cartesian_product(0..labels.len());
    let mut lifts = pairs
        .map(|(class, column)| (mean(Some(class), column) - overall[column], class, column))
        .collect_vec();
    lifts.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut order = vec![usize::MAX; labels.len()];
    for (_, class, column) in lifts {
        if order[class] == usize::MAX && !order.contains(&column) {
            order[class] = column;
        }
    }
    let hits = |order: &dyn Fn(usize) -> usize| {
        rows.iter().filter(|(p, class)| top(p) == order(*class)).count() as f64
    };
    let (now, then) = (hits(&|class| class), hits(&|class| order[class]));
    let reordered = Fit::of_classes(&rows.iter().map(|(p, class)| (p.clone(), order[*class])).collect_vec());
    let is_better = reordered.has_skill() && reordered.agreement > own.fit.agreement + 0.3;
    let is_better = is_better || then - now >= 3.0 * (then + now).sqrt().min((rows.len() as f64).sqrt());
    if !is_arbitrary && !is_better {
        return None;
    }
    let better = (0..labels.len())
        .filter_map(|column| order.iter().position(|own| *own == column))
        .map(|class| labels[class])
        .collect_vec();
    let choice = |label: &str, names: &[&str]| {
        Choice::new(format!("{label} {}", names.join(", ")), names.iter().map(|name| (CLASS_NAME.name, name)))
    };
    let percent = |hits: f64| 100.0 * hits / rows.len() as f64;
    let message = format!(
        "As matched to “{}”, {} are right on {:.0}% of rows, and in another order on {:.0}%. Which class is each column?",
        own.outcome[0].title(),
        own.prediction(),
        percent(now),
        percent(then)
    );
    let message = match is_better {
        false => format!(
            "{} are not named for the values of “{}”. Which class is each column?",
            own.prediction(),
            own.outcome[0].title()
        ),
        true => message,
    };
    let choices = [choice("As they fit best, they are", &better), choice("They are", &labels)];
    Some((
        Error::new(message).with_choices(choices.into_iter().unique_by(|choice| choice.settings.clone())),
        reordered,
    ))
}
