//! How to tell a row's group from its cell, whatever type a program has read that cell as.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::notation::Notation;
use crate::Error;
use crate::predictions::{Grouping, MISSING_GROUP, Predictions, find_column, folded, truth};
use crate::settings::Settings;
use crate::table::{Column, Kind, MISSING_WORDS, PLACEHOLDERS};

/// A whole number with more digits may not survive as a float.
const EXACT_DIGITS: usize = 15;

/// What a row's cell must be to belong to a group.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::export) struct Condition {
    pub column: String,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::export) enum Test {
    Missing,
    Is(String),
    Within(Bounds),
}

/// Above the first and up to the second, where they are given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(in crate::export) struct Bounds {
    pub above: Option<f64>,
    pub up_to: Option<f64>,
}

impl Bounds {
    pub fn from_json(json: &Value) -> Option<Self> {
        Some(Self { above: json.get("above")?.as_f64(), up_to: json.get("up_to")?.as_f64() })
    }

    pub fn holds(self, value: f64) -> bool {
        !value.is_nan()
            && self.above.is_none_or(|above| value > above)
            && self.up_to.is_none_or(|up_to| value <= up_to)
    }
}

impl Condition {
    pub fn of(grouping: &Grouping, code: u32) -> Self {
        let code = code as usize;
        let test = match &grouping.cuts {
            _ if grouping.names[code] == MISSING_GROUP => Test::Missing,
            Some(cuts) => Test::Within(Bounds {
                above: code.checked_sub(1).map(|below| cuts[below]),
                up_to: cuts.get(code).copied(),
            }),
            None => Test::Is(grouping.names[code].clone()),
        };
        Self { column: grouping.column.clone(), test }
    }

    pub fn to_json(&self) -> Value {
        let mut json = match &self.test {
            Test::Missing => json!({ "is": null }),
            Test::Is(name) => json!({ "is": name }),
            Test::Within(bounds) => json!(bounds),
        };
        json["column"] = json!(self.column);
        json
    }

    pub fn from_json(json: &Value) -> Option<Self> {
        let test = match json.get("is") {
            Some(Value::Null) => Test::Missing,
            Some(name) => Test::Is(name.as_str()?.into()),
            None => Test::Within(Bounds::from_json(json)?),
        };
        Some(Self { column: json["column"].as_str()?.into(), test })
    }
}

/// One group column. Texts are compared without regard to letter case, Unicode form and outer spaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::export) struct GroupColumn {
    /// Only those that the map names.
    pub groups: BTreeMap<String, Spellings>,
    /// The texts that mean none. In a column that is cut, so does all that is no number.
    pub missing: Vec<String>,
    pub is_cut: bool,
    /// Read as anything but text, the column loses what tells its groups apart: 01 from 1, None from a gap, or a day
    /// from a month.
    pub needs_text: bool,
    pub notation: Notation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::export) struct Spellings {
    pub texts: Vec<String>,
    /// The code 01, once it has been read as a number, is 1.
    pub number: Option<f64>,
}

impl GroupColumn {
    /// `named` are the groups that the map has something for.
    pub fn of(predictions: &Predictions, grouping: &Grouping, named: &[&str]) -> Result<Self, Error> {
        let column = find_column(&predictions.table, &grouping.column)?;
        if column.is_added {
            return Err(Error::new(format!(
                "“{}” is worked out here, so no other program would find it. Add it to the file as a column of its own.",
                grouping.column
            )));
        }
        let is_cut = grouping.cuts.is_some();
        let notation = match column.kind() {
            Kind::Number => Notation::of(&[column], &predictions.roles.settings, usize::MAX, true)?,
            _ => Notation::default(),
        };
        if is_cut {
            return Ok(Self { is_cut, notation, ..Self::default() });
        }
        let names = grouping.names.iter().filter(|name| *name != MISSING_GROUP).collect_vec();
        if names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Error::new(format!(
                "Some groups of “{}” have letters that could not be read, so no other program would match them. Name \
                 the file's encoding first.",
                grouping.column
            )));
        }
        let numbers = names.iter().filter_map(|name| as_number(name)).collect_vec();
        let are_apart = numbers.iter().map(|number| (number + 0.0).to_bits()).all_unique();
        let is_long =
            |name: &&String| name.len() > EXACT_DIGITS && name.bytes().all(|byte| byte.is_ascii_digit());
        let numbers_will_do = are_apart && !names.iter().any(is_long);

        let spelt = spellings(predictions, column, grouping, &names);
        let entry = |(name, texts): (&String, Vec<String>)| {
            let number = as_number(name).filter(|_| numbers_will_do);
            named.contains(&name.as_str()).then(|| (name.clone(), Spellings { texts, number }))
        };
        let groups = grouping.names.iter().zip(spelt).filter_map(entry).collect();

        let taken = names.iter().map(|name| folded(name)).collect_vec();
        let placeholders = PLACEHOLDERS.iter().filter(|_| column.kind() != Kind::Text);
        let usual = MISSING_WORDS.iter().chain(&["nat", MISSING_GROUP]).chain(placeholders);
        let codes = notation.missing.iter().map(|code| format!("{code:?}"));
        let missing = usual.map(|word| word.to_string()).chain(column.missing_values()).chain(codes);
        // pandas reads these as NaN, unless it is told not to.
        let is_swallowed = |name: &String| name == "none" || MISSING_WORDS.contains(&name.as_str());
        // Programs differ on whether the day or the month comes first, and turn a zoned time into their own zone.
        let has_zone = |name: &&String| name.parse::<jiff::Timestamp>().is_ok();
        let is_read_variously = column.kind() == Kind::Date
            && (column.times(&Settings::default()).is_err() || names.iter().any(has_zone));
        Ok(Self {
            groups,
            missing: missing.filter(|word| !taken.contains(&folded(word))).unique().collect(),
            is_cut,
            needs_text: !numbers_will_do || is_read_variously || taken.iter().any(is_swallowed),
            notation,
        })
    }

    /// For a map that does not say how its file spelt its groups.
    pub fn assumed<'a>(tests: impl Iterator<Item = &'a Test>) -> Self {
        let mut column = Self { missing: MISSING_WORDS.map(String::from).into(), ..Self::default() };
        for test in tests {
            match test {
                Test::Is(name) => {
                    let number = as_number(name).filter(|number| number.to_string() == *name);
                    column.groups.insert(name.clone(), Spellings { texts: vec![name.clone()], number });
                }
                Test::Within(_) => column.is_cut = true,
                Test::Missing => {}
            }
        }
        column
    }

    /// The group of a cell, given as its folded text and its number, unless it is one that the map does not name.
    pub fn group_of(&self, text: &str, number: f64) -> Option<Test> {
        let is_among = |texts: &[String]| texts.iter().any(|own| folded(own) == text);
        let found = self.groups.iter().find(|(_, own)| own.number == Some(number) || is_among(&own.texts));
        let is_missing = || if self.is_cut { number.is_nan() } else { is_among(&self.missing) };
        found.map(|(name, _)| Test::Is(name.clone())).or_else(|| is_missing().then_some(Test::Missing))
    }
}

fn as_number(name: &str) -> Option<f64> {
    name.parse().ok().filter(|number: &f64| number.is_finite())
}

/// By group: each text that the file has for it, and what those become once read as booleans, dates or times.
fn spellings(
    predictions: &Predictions,
    column: &Column,
    grouping: &Grouping,
    names: &[&String],
) -> Vec<Vec<String>> {
    let is_boolean = names.iter().map(|name| truth(name)).all_unique()
        && names.iter().all(|name| truth(name).is_some() && as_number(name).is_none());
    let times =
        (column.kind() == Kind::Date).then(|| column.times(&predictions.roles.settings).ok()?).flatten();
    let mut all: Vec<Vec<String>> = grouping.names.iter().map(|name| vec![name.clone()]).collect();
    let mut is_seen = vec![false; all.len()];
    for (case, row) in predictions.table_rows.iter().map(|&row| row as usize).enumerate() {
        let (code, text) = (grouping.code(case) as usize, column.text(row));
        let mut add = |text: &str| {
            if !all[code].iter().any(|known| known == text) {
                all[code].push(text.to_owned());
            }
        };
        add(&text);
        if std::mem::replace(&mut is_seen[code], true) {
            continue;
        }
        match truth(&text).filter(|_| is_boolean) {
            Some(true) => ["true", "1", "1.0"].into_iter().for_each(&mut add),
            Some(false) => ["false", "0", "0.0"].into_iter().for_each(&mut add),
            None => {}
        }
        if let Ok(time) = jiff::civil::Time::strptime("%H:%M", text.as_bytes()) {
            add(&time.to_string());
        }
        let seconds = times.as_ref().map(|times| times[row]).filter(|seconds| seconds.is_finite());
        if let Some(moment) = seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds as i64).ok()) {
            let moment = moment.to_string().replace('T', " ").replace('Z', "");
            add(&moment);
            add(&format!("{moment}+00:00"));
            add(moment.trim_end_matches(" 00:00:00"));
        }
    }
    all
}
