//! Settings for what leaves the program.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantArray, VariantNames};

use super::key::{Defaulted, Spec};
use super::parse;

pub(super) const KEYS: &[&dyn Spec] = &[&SMALLEST_GROUP, &DIALECT];

pub const SMALLEST_GROUP: Defaulted<u64> = Defaulted {
    name: "smallest-group",
    default: "10",
    parse: |text| {
        text.parse()
            .ok()
            .filter(|rows| (1..=1_000_000).contains(rows))
            .ok_or("a whole number from 1 to 1,000,000".into())
    },
    help: "The fewest rows behind any figure in a link, a report file or Prometheus metrics; 1 hides nothing",
};

#[derive(
    Clone, Copy, Debug, PartialEq, AsRefStr, EnumString, VariantArray, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum Dialect {
    /// What DuckDB, PostgreSQL and SQLite have in common.
    Standard,
    Duckdb,
    Postgresql,
    Sqlite,
    Mysql,
    Spark,
    Bigquery,
}

impl Dialect {
    pub fn title(self) -> &'static str {
        match self {
            Self::Standard => "DuckDB, PostgreSQL or SQLite",
            Self::Duckdb => "DuckDB",
            Self::Postgresql => "PostgreSQL",
            Self::Sqlite => "SQLite",
            Self::Mysql => "MySQL",
            Self::Spark => "Spark",
            Self::Bigquery => "BigQuery",
        }
    }
}

pub const DIALECT: Defaulted<Dialect> = Defaulted {
    name: "dialect",
    default: "standard",
    parse: parse::choice,
    help: "The database that exported SQL is for: standard, duckdb, postgresql, sqlite, mysql, spark or bigquery",
};
