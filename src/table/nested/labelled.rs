//! Scores that come with their labels, in an order that may differ by row, as a column for each label.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Branch;
use crate::settings::Settings;
use crate::stats::InOrder;
use crate::table::column::{Column, Kind, Labels, Padded};
use crate::table::limits;

/// Parts of the names of labels, from the surest.
const LABEL_WORDS: [&str; 6] = ["label", "name", "class", "categor", "key", "token"];
const SCORE_WORDS: [&str; 5] = ["prob", "score", "conf", "logit", "value"];
/// Lists that differ by question or by text. An outcome points into them by place, so their order stays.
const PLACED_WORDS: [&str; 4] = ["choice", "option", "token", "word"];

/// Turns a list of (label, score), as objects or as pairs, into a field for each label.
pub fn open_pairs(branch: &mut Branch, rows: usize, room: &mut usize) {
    if !branch.is_list() {
        return;
    }
    // A pipeline that is given one text wraps its answer in one more list.
    if let [inner] = branch.items.as_mut_slice() {
        open_pairs(inner, rows, room);
        if inner.fields.iter().any(|(_, field)| field.is_label) || field_names(inner).is_some() {
            *branch = branch.items.remove(0);
        }
        return;
    }
    let names = field_names(&branch.items[0]);
    let pair = |item| match &names {
        Some([label, score]) => Branch::field(item, label)?.single().zip(item.field(score)?.single()),
        None => item.singles()?.into_iter().collect_tuple(),
    };
    let Some((mut labels, mut scores)) = branch.items.iter().map(pair).collect::<Option<(Vec<_>, Vec<_>)>>()
    else {
        return;
    };
    if names.is_none() {
        if are_words(&scores) && !scores.iter().any(|column| is_truth(column)) {
            std::mem::swap(&mut labels, &mut scores);
        }
        if !are_words(&labels) && !are_numbered_shares(&labels, &scores) {
            return;
        }
    }
    let order = Order::of(&labels, rows);
    let Some(fields) = order.and_then(|order| order.spread(&scores, rows, room)) else { return };
    branch.fields = fields;
    // Whatever else the objects hold stays where it was.
    for item in &mut branch.items {
        item.items.clear();
        item.fields.retain(|(name, _)| names.as_ref().is_some_and(|names| !names.contains(name)));
    }
}

/// The fields of an object that hold a label and its score.
fn field_names(object: &Branch) -> Option<[String; 2]> {
    let fields = || object.fields.iter().filter_map(|(name, field)| Some((name, field.single()?)));
    let is_pair = object.fields.len() == 2;
    let could_name = |(name, cells): &(&String, &Column)| {
        cells.kind() != Kind::Number || (is_whole(cells) && rank(name, &SCORE_WORDS).is_none())
    };
    let (label, _) = best_named(fields().filter(could_name), &LABEL_WORDS)
        .or_else(|| fields().find(|(_, cells)| is_pair && are_words(&[cells])))?;
    let mut numbers = fields().filter(|(name, cells)| *name != label && cells.kind() == Kind::Number);
    let (score, _) = if is_pair { numbers.next() } else { best_named(numbers, &SCORE_WORDS) }?;
    Some([label.clone(), score.clone()])
}

/// Gives each list of scores the labels of a list beside it, which then has no more to say.
pub fn pair_lists(fields: &mut [(String, Branch)], rows: usize, room: &mut usize) {
    let lists =
        fields.iter().enumerate().filter_map(|(at, (name, branch))| Some((at, name, branch.singles()?)));
    let (mut named, scored): (Vec<_>, Vec<_>) = lists.partition(|(_, name, items)| are_labels(name, items));
    let mut paired = Vec::new();
    while let Some(best) =
        named.iter().position_min_by_key(|(_, name, _)| rank(name, &LABEL_WORDS).unwrap_or(usize::MAX))
    {
        let (label_place, name, labels) = named.remove(best);
        let is_open = |at: usize| paired.iter().all(|&(_, taken, _)| taken != at);
        let beside = scored
            .iter()
            .filter(|(at, _, scores)| scores.len() == labels.len() && is_open(*at))
            .collect_vec();
        let is_meant =
            |order: &Order| rank(name, &LABEL_WORDS).is_some() || order.names.len() == labels.len();
        let order = (labels.len() > 1 && !beside.is_empty()).then(|| Order::of(&labels, rows)).flatten();
        let Some(order) = order.filter(is_meant) else { continue };
        for (at, _, scores) in beside {
            paired.extend(order.spread(scores, rows, room).map(|by_label| (label_place, *at, by_label)));
        }
    }
    for (label_place, score_place, by_label) in paired {
        fields[label_place].1 = Branch::default();
        fields[score_place].1 = Branch { fields: by_label, ..Branch::default() };
    }
}

fn are_labels(name: &str, items: &[&Column]) -> bool {
    let is_named = rank(name, &LABEL_WORDS).is_some() && rank(name, &SCORE_WORDS).is_none();
    // Numbers that are all 0 or 1 are more likely an outcome for each class.
    let are_classes = || {
        let is_fixed = |column: &&Column| column.labels(1).is_some();
        let passes_one = |column: &&Column| any_number(column, |value| value > 1.0);
        items.iter().all(|column| is_whole(column))
            && (items.iter().all(|column| column.has_strings())
                || items.iter().all(is_fixed)
                || items.iter().any(passes_one))
    };
    rank(name, &PLACED_WORDS).is_none() && (are_words(items) || (is_named && are_classes()))
}

fn rank(name: &str, words: &[&str]) -> Option<usize> {
    let name = name.to_lowercase();
    words.iter().position(|word| name.contains(word))
}

fn best_named<'a, T>(
    fields: impl Iterator<Item = (&'a String, T)>,
    words: &[&str],
) -> Option<(&'a String, T)> {
    let ranked = fields.filter_map(|field| Some((rank(field.0, words)?, field)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

fn are_words(columns: &[&Column]) -> bool {
    columns.iter().any(|column| column.kind() == Kind::Text && column.has_strings())
}

/// Such as whether an answer was the greedy one, which stands beside its score without naming it.
fn is_truth(column: &Column) -> bool {
    let is_truth = |name: &String| matches!(name.to_lowercase().as_str(), "true" | "false");
    column.labels(2).is_some_and(|labels| labels.names.iter().all(is_truth))
}

fn any_number(column: &Column, test: fn(f64) -> bool) -> bool {
    column.numbers(&Settings::default()).is_ok_and(|numbers| numbers.values.iter().any(|&value| test(value)))
}

fn is_whole(column: &Column) -> bool {
    column.kind() == Kind::Number && !any_number(column, |value| value.fract().abs() > 0.0)
}

/// Pairs such as `(2, 0.7)`, as against the rows of a matrix.
fn are_numbered_shares(labels: &[&Column], scores: &[&Column]) -> bool {
    labels.iter().all(|column| is_whole(column))
        && !scores.iter().all(|column| is_whole(column))
        && !scores.iter().any(|column| any_number(column, |value| value.abs() > 1.0))
}

/// Which label each row has at each place of its list.
struct Order {
    names: IndexSet<String, FxBuildHasher>,
    /// For each place, its own labels and their indices in `names`.
    places: Vec<(Labels, Vec<usize>)>,
}

impl Order {
    /// `None` if a row has a label twice, as the entities of a text may.
    fn of(labels: &[&Column], rows: usize) -> Option<Self> {
        let mut order = Self { names: IndexSet::default(), places: Vec::new() };
        for column in labels {
            let mut own = column.labels(limits::COLUMNS)?;
            let indices = own.names.drain(..).map(|name| order.names.insert_full(name).0).collect();
            order.places.push((own, indices));
        }
        let mut last_row = vec![usize::MAX; order.names.len()];
        let is_distinct = |row| {
            let mut own = (0..labels.len()).filter_map(|place| order.label(place, row));
            own.all(|label| std::mem::replace(&mut last_row[label], row) != row)
        };
        (0..rows).all(is_distinct).then_some(order)
    }

    fn label(&self, place: usize, row: usize) -> Option<usize> {
        let (labels, indices) = &self.places[place];
        indices.get(labels.code(row) as usize).copied()
    }

    /// `None` if there is no room, or if some score is no number or has no label.
    fn spread(&self, scores: &[&Column], rows: usize, room: &mut usize) -> Option<Vec<(String, Branch)>> {
        let room_left = (*room + scores.len()).checked_sub(self.names.len())?;
        scores.iter().all(|column| column.kind() == Kind::Number).then_some(())?;
        let mut columns = self.names.iter().map(|_| Padded::default()).collect_vec();
        for row in 0..rows {
            for (place, column) in scores.iter().enumerate().filter(|(_, column)| !column.is_missing(row)) {
                column.copy_cell(row, columns[self.label(place, row)?].at(row)?);
            }
        }
        *room = room_left;
        let field = |cells: Padded| Branch { is_label: true, ..cells.finish(rows).into() };
        let mut fields = self.names.iter().cloned().zip(columns.into_iter().map(field)).collect_vec();
        // An order that differs by row says nothing of the classes, so the first row must not set theirs.
        if self.places.iter().any(|(_, indices)| indices.len() > 1) {
            fields.order_by(|a, b| counting_order(&a.0).cmp(&counting_order(&b.0)));
        }
        Some(fields)
    }
}

/// Puts `LABEL_2` before `LABEL_10`.
fn counting_order(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}
