//! The order in time of periods, from their names.

use itertools::Itertools;

use crate::stats::InOrder;
use crate::table::MONTHS;

const EARLIER: [&str; 6] = ["before", "pre", "old", "previous", "baseline", "early"];
const LATER: [&str; 5] = ["after", "post", "new", "current", "late"];

/// What a name says about its place. The fields are compared in turn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    year: Option<u32>,
    month: Option<usize>,
    stage: i8,
}

impl Place {
    fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        let words = || name.split(|c: char| !c.is_alphabetic());
        let is_year = |digits: &&str| digits.len() == 4 && ["19", "20"].contains(&&digits[..2]);
        let month = |word: &str| MONTHS.iter().position(|month| word.len() > 2 && month.starts_with(word));
        let month = words().find_map(month);
        let mut numbers = name.split(|c: char| !c.is_ascii_digit());
        // Spreadsheets write `Nov-23`.
        let short = numbers.clone().filter(|digits| !digits.is_empty()).exactly_one().ok();
        let year = numbers.find(is_year).or(short.filter(|_| month.is_some()));
        let has = |list: &[&str]| i8::from(words().any(|word| list.contains(&word)));
        Self { year: year.and_then(|year| year.parse().ok()), month, stage: has(&LATER) - has(&EARLIER) }
    }
}

/// Positions in `names`, earliest first. Names that say no more keep the order that they came in.
pub fn in_time_order(names: &[&str]) -> Vec<usize> {
    let places = names.iter().map(|name| Place::of(name)).collect_vec();
    let mut order = (0..names.len()).collect_vec();
    order.order_by(|&a, &b| places[a].cmp(&places[b]));
    // Months with no year start after their longest gap, so November to February is one winter.
    let months = order.iter().map(|&at| places[at].month.filter(|_| places[at].year.is_none()));
    if let Some(months) = months.collect::<Option<Vec<_>>>() {
        let gap = |at: usize| (months[at] + 12 - months[(at + months.len() - 1) % months.len()]) % 12;
        order.rotate_left((0..months.len()).rev().max_by_key(|&at| gap(at)).unwrap_or(0));
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_put_in_time_order() {
        let cases: [(&[&str], &[usize]); 8] = [
            (&["Apr", "Feb", "Jan", "Mar"], &[2, 1, 3, 0]),
            (&["Dec", "Jan", "Nov"], &[2, 0, 1]),
            (&["Dec 2023", "Jan 2024", "Nov 2023"], &[2, 0, 1]),
            (&["Dec-23", "Jan-24", "Nov-23"], &[2, 0, 1]),
            (&["Q1 2024", "Q3 2023", "Q4 2023"], &[1, 2, 0]),
            (&["01/2024", "11/2023", "12/2023"], &[1, 2, 0]),
            (&["after", "before", "during"], &[1, 2, 0]),
            (&["v2", "v9", "v10"], &[0, 1, 2]),
        ];
        for (names, order) in cases {
            assert_eq!(in_time_order(names), order, "{names:?}");
        }
    }
}
