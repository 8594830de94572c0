//! Settings that every analysis shares. Changing one keeps the validated predictions.

use super::key::{Defaulted, Repeated, Spec};
use super::parse;

pub(super) const KEYS: &[&dyn Spec] = &[&GROUP, &CUT, &IGNORE, &SEED];

pub const GROUP: Repeated<String> =
    Repeated { name: "group", parse: parse::text, help: "A column whose values are subgroups" };

pub const CUT: Repeated<(String, Vec<f64>)> = Repeated {
    name: "cut",
    parse: column_cuts,
    help: "Where to cut a numeric group column, as COLUMN@25,40,60 or COLUMN@none; quartiles otherwise",
};

pub const IGNORE: Repeated<String> =
    Repeated { name: "ignore", parse: parse::text, help: "A column never to group or search by" };

pub const SEED: Defaulted<u64> = Defaulted {
    name: "seed",
    default: "1",
    parse: |text| text.parse().map_err(|_| "a whole number, 0 or more".into()),
    help: "Seeds the random split and every simulation",
};

fn column_cuts(text: &str) -> Result<(String, Vec<f64>), String> {
    let cuts = text.rsplit_once('@').and_then(|(column, points)| match points.trim() {
        "none" => Some((column, Vec::new())),
        points => Some((column, parse::cut_points(points).ok()?)),
    });
    let (column, points) = cuts.ok_or("a column and its cut points, such as age@25,40,60 or store@none")?;
    Ok((column.trim().to_owned(), points))
}
