//! Adds one table's columns to another's rows: by a key, or by their order, or after a question.

use itertools::Itertools;

use super::keys::{self, Key};
use super::links::{self, Link, NONE};
use super::source::Source;
use crate::predictions::names::Name;
use crate::predictions::roles::{find, quoted};
use crate::settings::Settings;
use crate::settings::columns::ROW_ORDER;
use crate::settings::reading::JOIN;
use crate::stats::InOrder;
use crate::table::{Column, Kind, Note, Table};
use crate::{Choice, Error};

const MOST_CHOICES: usize = 4;

/// Keeps every row of the table that holds the predictions.
#[inline(never)]
pub fn join<'a>(main: &Source<'a>, other: &Source<'a>, settings: &Settings) -> Result<Source<'a>, Error> {
    let joined = main.with_table(Pair { sides: [main, other], settings }.join()?);
    // A feature can pass for the prediction in a file of outcomes, until the real one is beside it.
    let is_others = |name: &String| find(&main.table, name).is_err();
    if !joined.table.keys().is_empty()
        && other.has_prediction()
        && joined.has_prediction()
        && joined.prediction().iter().all(is_others)
    {
        return Ok(other.with_table(Pair { sides: [other, main], settings }.join()?));
    }
    Ok(joined)
}

/// Refuses a key that no two files have.
pub fn check_setting(sources: &[Source], settings: &Settings) -> Result<(), Error> {
    let given = settings.get(&JOIN);
    if given.is_empty() {
        return Ok(());
    }
    let tables = sources.iter().map(|source| source.named_after(source.stem()).table).collect_vec();
    let is_found = |text: &&String| {
        *text == ROW_ORDER || tables.iter().tuple_combinations().any(|(a, b)| named(text, [a, b]).is_some())
    };
    given.iter().find(|text| !is_found(text)).map_or(Ok(()), |text| {
        Err(Error::new(format!("“{}” cannot be “{text}”: no two files have such a column.", JOIN.name)))
    })
}

/// The columns that a value of the setting names, in either order.
fn named<'t>(text: &str, [left, right]: [&'t Table; 2]) -> Option<[&'t Column; 2]> {
    let cuts = text.match_indices('=').map(|(at, _)| (text[..at].trim(), text[at + 1..].trim()));
    let mut names = [(text, text)].into_iter().chain(cuts.flat_map(|(a, b)| [(a, b), (b, a)]));
    names.find_map(|(own, other)| Some([find(left, own).ok()?, find(right, other).ok()?]))
}

/// The table whose rows are kept, and the one whose columns are added.
struct Pair<'p, 'a> {
    sides: [&'p Source<'a>; 2],
    settings: &'p Settings,
}

impl<'p> Pair<'p, '_> {
    fn tables(&self) -> [&'p Table; 2] {
        self.sides.map(|side| &side.table)
    }

    fn rows(&self) -> [usize; 2] {
        self.tables().map(Table::rows)
    }

    fn both(&self) -> String {
        quoted(self.sides.map(|side| &side.name))
    }

    fn join(&self) -> Result<Table, Error> {
        let given = self.settings.get(&JOIN);
        let columns = given.iter().filter_map(|text| named(text, self.tables()));
        let links = columns.map(|columns| Link::new(columns, self.tables(), self.settings)).collect_vec();
        match () {
            _ if !links.is_empty() => self.by_key(&Key::of(&links, self.rows())),
            _ if given.iter().any(|text| text == ROW_ORDER) => self.by_order(),
            _ => self.guess(),
        }
    }

    fn guess(&self) -> Result<Table, Error> {
        let (tables, rows) = (self.tables(), self.rows());
        let shared = links::shared(tables, self.settings);
        let mut keys = keys::find(&shared.iter().collect_vec(), rows);
        let renamed = self.renamed(keys.first());
        keys.extend(Self::renamed_keys(&shared, &renamed, keys.first(), rows));
        // A key that gives one prediction many outcomes has most likely lost a column.
        if keys.iter().any(|key| !key.repeats(1)) {
            keys.retain(|key| !key.repeats(1));
        }
        let most = keys.iter().map(Key::common).max().unwrap_or(0);
        keys.retain(|key| key.common() * 2 > most || key.links.iter().all(|link| !link.is_renamed()));
        match keys.as_slice() {
            [key] if self.is_sure(key) && !self.may_be_two_indexes(key) => {
                self.check_origin(key)?;
                self.by_key(key)
            }
            [] => self.without_key(&shared),
            _ if keys.iter().all(Key::is_row_order) => self.by_order(),
            _ => Err(self.question(&keys)),
        }
    }

    /// A forecast of later days would be scored against the day on which it was made.
    fn check_origin(&self, key: &Key) -> Result<(), Error> {
        let is_origin = |link: &&&Link| {
            let [name, other] = link.columns.map(|own| Name::new(own.name()));
            // Any word that only the forecasts' date has may say so, unless it says the opposite.
            let says_more = name
                .others(&["date datetime time timestamp ds day week month at utc", &other.words.join(" ")])
                .len()
                > 0;
            link.is_date() && (name.is_origin() || says_more && !name.has("target valid end ending for"))
        };
        let [horizon, other] = self.tables().map(|table| {
            table.columns().iter().find(|own| Name::new(own.name()).has("horizon lead leadtime ahead"))
        });
        let is_later = |own: &&Column| own.labels(1).is_none() || own.text(0) != "0";
        let (Some(origin), Some(horizon), None) =
            (key.links.iter().find(is_origin), horizon.filter(is_later), other)
        else {
            return Ok(());
        };
        let [origin, date] = origin.columns.map(Column::name);
        let message = format!(
            "“{origin}” looks like the day on which a forecast was made, and “{}” says how much later it is for. Add a \
             column with the day that it is for, to match with “{date}”.",
            horizon.name()
        );
        let label = format!("The outcomes are listed by “{origin}”: match on that");
        Err(Error::new(message)
            .with_choices([self.choice(label, key.links.iter().map(|link| link.setting()))]))
    }

    /// pandas writes its index with no name, and a frame of predictions often has a fresh one.
    fn may_be_two_indexes(&self, key: &Key) -> bool {
        let is_nameless = |column: &&Column| Name::new(column.name()).is_placeholder();
        self.rows().iter().all_equal()
            && !key.is_row_order()
            && key.links.iter().all(|link| link.columns.iter().all(is_nameless))
    }

    /// The pairs of columns with different names that are worth trying, given the key that shared names give.
    fn renamed(&self, key: Option<&Key>) -> Vec<Link<'p>> {
        let namesakes = links::namesakes(self.tables());
        let is_free =
            |side: usize, column: &Column| !namesakes.iter().any(|pair| std::ptr::eq(pair[side], column));
        match key.filter(|key| !key.repeats(1)) {
            // A forecast has the day that it was made and the day that it is for, and either may be called `date`.
            Some(key) => links::renamed(self.tables(), self.settings, |side, column| {
                let is_in_key = key.links.iter().any(|link| std::ptr::eq(link.columns[1], column));
                column.kind() == Kind::Date && if side == 0 { is_free(0, column) } else { is_in_key }
            }),
            None => links::renamed(self.tables(), self.settings, is_free),
        }
    }

    /// The keys that each pair gives along with the shared names, or failing that, all the pairs together.
    fn renamed_keys<'k>(
        shared: &'k [Link],
        renamed: &'k [Link],
        known: Option<&Key>,
        rows: [usize; 2],
    ) -> Vec<Key<'k>> {
        let with = |pairs: &'k [Link]| {
            let found = keys::find(&pairs.iter().chain(shared).collect_vec(), rows).into_iter().next();
            found.filter(|key| key.links.iter().any(|link| link.is_renamed()))
        };
        let instead = |pair: &'k Link| {
            let is_kept = |link: &&Link| {
                known.is_some_and(|key| key.uses(link)) && !std::ptr::eq(link.columns[1], pair.columns[1])
            };
            Some(Key::of(shared.iter().filter(is_kept).chain([pair]), rows)).filter(Key::tells_rows_apart)
        };
        if known.is_some_and(|key| !key.repeats(1)) {
            return renamed.iter().filter_map(instead).collect();
        }
        let mut keys = renamed.chunks(1).filter_map(with).collect_vec();
        if renamed.len() > 1 && keys.iter().all(|key| key.repeats(1)) {
            keys.extend(with(renamed));
        }
        keys
    }

    fn is_sure(&self, key: &Key) -> bool {
        let is_plain = |link: &&Link| !link.is_renamed() || link.is_date() || link.is_plainly_an_id();
        let matches_enough = (0..2).any(|side| key.matched[side] * 5 >= self.rows()[side]);
        key.links.iter().all(is_plain) && matches_enough && !key.repeats(1)
    }

    fn without_key(&self, shared: &[Link]) -> Result<Table, Error> {
        let order = self.order();
        let follows = |link: &&Link| {
            let agrees = |(&own, &row): (&u32, &u32)| {
                [NONE, link.codes[1][row as usize]].contains(&own) || link.codes[1][row as usize] == NONE
            };
            let is_constant = link.distinct == [1, 1];
            is_constant || order.as_ref().is_some_and(|rows| link.codes[0].iter().zip(rows).all(agrees))
        };
        let Some(odd) = shared.iter().find(|link| !follows(link)) else { return self.by_order() };
        if let Some(question) = links::open_date_order(self.tables(), self.settings) {
            return Err(question);
        }
        let overlapping = shared.iter().filter(|link| link.common > 0).collect_vec();
        let all = Key::of(overlapping.iter().copied(), self.rows());
        Err(match overlapping.first() {
            _ if odd.common == 0 => self.no_match(&Key::of([odd], self.rows())),
            Some(&first) if all.clash().is_none() => self.clash(&Key::of([first], self.rows())),
            _ => self.clash(&all),
        })
    }

    /// For each left row, the right one in the same place: of its own file, if several were stacked.
    fn order(&self) -> Option<Vec<u32>> {
        let [left, right] = self.sides.map(|side| {
            let mut end = 0;
            let mut files = side
                .files
                .iter()
                .map(|(name, rows)| {
                    end += *rows as u32;
                    (name, end - *rows as u32..end)
                })
                .collect_vec();
            files.order_by_key(|(name, _)| *name);
            files
        });
        let [rows, other_rows] = self.rows();
        let is_as_stacked = left.iter().map(|(_, own)| own.len()).sum::<usize>() == rows;
        if left.len() == 1 || !is_as_stacked || (right.len() == 1 && rows == other_rows) {
            return (rows == other_rows).then(|| (0..rows as u32).collect());
        }
        (right.len() == 1 || right.len() == left.len()).then_some(())?;
        let mut order = vec![0; rows];
        for ((_, own), (_, other)) in left.into_iter().zip(right.iter().cycle()) {
            (own.len() == other.len()).then_some(())?;
            own.zip(other.clone()).for_each(|(row, other)| order[row as usize] = other);
        }
        Some(order)
    }

    fn by_order(&self) -> Result<Table, Error> {
        let [left, right] = self.rows();
        let order = self.order().ok_or_else(|| {
            Error::new(format!(
                "{} do not fit together: they have {left} and {right} rows, and no column that matches them. Give \
                 them the same columns, or one row for each case, or a column of ids.",
                self.both()
            ))
        })?;
        let note =
            format!("{} are set side by side: their rows are taken to be in the same order.", self.both());
        let mut table = self.add_columns([(0..left as u32).collect(), order], &[])?.with_notes([note.into()]);
        table.is_by_order = self.settings.get(&JOIN).is_empty();
        Ok(table)
    }

    fn by_key(&self, key: &Key) -> Result<Table, Error> {
        if key.common() == 0 {
            return Err(
                links::open_date_order(self.tables(), self.settings).unwrap_or_else(|| self.no_match(key))
            );
        }
        if key.clash().is_some() {
            return Err(self.clash(key));
        }
        let table = self.add_columns(key.rows(), &key.links)?;
        let ([left, right], [rows, other_rows]) = (self.sides.map(|side| &side.name), self.rows());
        let mut text = format!(
            "Joined on {}: {} of the {rows} rows of “{left}” found a match, and {} of the {other_rows} rows of \
             “{right}” had no prediction.",
            key_names(key),
            key.matched[0],
            other_rows - key.matched[1]
        );
        let is_repeated = table.rows() > rows;
        if is_repeated {
            text += &format!(" Some match several, and so are repeated, which makes {} rows.", table.rows());
        }
        let note = Note { is_warning: is_repeated, ..text.into() };
        Ok(table.with_keys(key.links.iter().map(|link| link.columns[0].name().to_owned())).with_notes([note]))
    }

    /// Leaves out the right table's copies of the key, and of any other column that says the same in both.
    fn add_columns(&self, rows: [Vec<u32>; 2], key: &[&Link]) -> Result<Table, Error> {
        let ([left, right], names) = (self.tables(), self.sides.map(|side| side.name.as_str()));
        let is_key = |column: &Column| key.iter().any(|link| std::ptr::eq(link.columns[1], column));
        let namesakes = links::namesakes([left, right]).into_iter().filter(|[_, other]| !is_key(other));
        let (copies, differing): (Vec<_>, Vec<_>) =
            namesakes.partition(|&columns| self.agree(columns, &rows));
        let is_copy =
            |column: &Column| is_key(column) || copies.iter().any(|[_, other]| std::ptr::eq(*other, column));
        let wanted = links::own_columns(right).filter(|column| !is_copy(column)).collect_vec();
        let [own_rows, other_rows] = [0, 1].map(|side| {
            let is_unchanged = rows[side].iter().copied().eq(0..self.rows()[side] as u32);
            (!is_unchanged).then_some(rows[side].as_slice())
        });
        let differing =
            differing.iter().filter(|[own, _]| own.kind() != Kind::Empty).map(|[own, _]| *own).collect_vec();
        let note = (!differing.is_empty()).then(|| Note {
            // The outcomes may be those of another day.
            is_warning: differing.iter().any(|column| column.kind() == Kind::Date),
            ..format!(
                "{} differ in {}, so the table has both.",
                self.both(),
                quoted(differing.iter().map(|column| column.name()))
            )
            .into()
        });
        Ok(left
            .clone()
            .credited(names[0])
            .join(own_rows, (names[1], right), other_rows, &wanted)?
            .with_notes(note))
    }

    /// Whether the right column says nothing that the left does not.
    fn agree(&self, columns: [&Column; 2], rows: &[Vec<u32>; 2]) -> bool {
        let pairs = rows[0].iter().zip(&rows[1]).filter(|(_, other)| **other != Table::NO_ROW);
        let mut pairs = pairs.map(|(&own, &other)| (own as usize, other as usize));
        let numbers =
            |column: &Column| links::has_fractions(column).then(|| column.numbers(self.settings).ok())?;
        if let [Some(own), Some(other)] = columns.map(numbers) {
            return pairs.all(|(row, at)| own.values[row] == other.values[at] || columns[1].is_missing(at));
        }
        let Link { codes, .. } = Link::new(columns, self.tables(), self.settings);
        pairs.all(|(row, at)| [NONE, codes[0][row]].contains(&codes[1][at]))
    }

    fn question(&self, keys: &[Key]) -> Error {
        let choice = |key: &Key| {
            let label =
                format!("Match them on {} ({} of {} rows)", key_names(key), key.matched[0], self.rows()[0]);
            self.choice(label, key.links.iter().map(|link| link.setting()))
        };
        let mut working = keys.iter().filter(|key| key.clash().is_none()).peekable();
        if working.peek().is_none() {
            return self.clash(&keys[0]);
        }
        Error::new(format!("How do the rows of {} match?", self.both())).with_choices(
            working
                .map(choice)
                .unique_by(|choice| choice.settings.clone())
                .take(MOST_CHOICES)
                .chain(self.order_choice()),
        )
    }

    fn clash(&self, key: &Key) -> Error {
        let Some([row, other_row]) = key.clash() else { return self.no_match(key) };
        let value = key.links.iter().map(|link| link.columns[0].text(row)).join(", ");
        let [own, other] = [(0, row), (1, other_row)]
            .map(|(side, row)| self.sides[side].table.clone().credited(&self.sides[side].name).place(row));
        Error::new(format!(
            "{} cannot be joined on {}: “{value}” repeats in both (first on {own} and {other}). Keep one outcome for \
             each, or give both files a column that tells those rows apart.",
            self.both(),
            key_names(key)
        ))
        .with_choices(self.order_choice())
    }

    fn no_match(&self, key: &Key) -> Error {
        let [own, other] =
            [0, 1].map(|side| key.links.iter().map(|link| link.columns[side].text(0)).join(", "));
        Error::new(format!(
            "{} have no value of {} in common, so none of the {} rows finds a match: one begins with “{own}” and the other with “{other}”. Check that \
             they are about the same cases, and spell the values alike.",
            self.both(),
            key_names(key),
            self.rows()[0]
        ))
        .with_choices(self.order_choice())
    }

    fn order_choice(&self) -> Option<Choice> {
        self.order()
            .map(|_| self.choice("The rows are in the same order".into(), [ROW_ORDER.to_owned()].into_iter()))
    }

    /// Keeps the answers that were given for other files.
    fn choice(&self, label: String, values: impl Iterator<Item = String>) -> Choice {
        let kept = self.settings.get(&JOIN).into_iter().filter(|text| named(text, self.tables()).is_none());
        Choice::new(label, kept.chain(values).map(|value| (JOIN.name, value)))
    }
}

fn key_names(key: &Key) -> String {
    quoted(key.links.iter().map(|link| link.setting().replace('=', "” = “")))
}
