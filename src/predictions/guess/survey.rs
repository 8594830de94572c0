//! The profile of every column, and which columns are still free.

use itertools::Itertools;

use super::family::Family;
use super::profile::Profile;
use crate::predictions::labels::Levels;
use crate::predictions::roles::Roles;
use crate::settings::{Settings, key::Spec};
use crate::table::Table;

const SAMPLE_ROWS: usize = 2000;

/// Steps of the golden ratio spread a sample without falling in step with a file that repeats itself.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub(super) struct Survey<'a> {
    pub profiles: Vec<Profile<'a>>,
    /// The table rows that pass the filter.
    pub rows: Vec<u32>,
    /// Some of those, spread over the file.
    pub sampled: Vec<u32>,
}

impl<'a> Survey<'a> {
    pub fn new(table: &'a Table, rows: Vec<u32>, settings: &Settings) -> Self {
        let place = |step: usize| ((step as f64 * GOLDEN_RATIO).fract() * rows.len() as f64) as usize;
        let sampled = match rows.len() {
            ..=SAMPLE_ROWS => rows.clone(),
            _ => (0..SAMPLE_ROWS).map(|step| rows[place(step)]).sorted().dedup().collect(),
        };
        let profiles = table.columns().iter().map(|column| Profile::new(column, &rows, &sampled, settings));
        Self { profiles: profiles.collect(), rows, sampled }
    }

    /// The columns that have no role yet.
    pub fn free(&self, roles: &Roles) -> Family<'_> {
        self.free_where(roles, |_| true)
    }

    pub fn free_where(&self, roles: &Roles, test: impl Fn(&Profile) -> bool) -> Family<'_> {
        let taken = roles.taken();
        self.profiles.iter().filter(|profile| !taken.contains(profile.title()) && test(profile)).collect()
    }

    /// The free columns of numbers that pass a test, row counters aside.
    pub fn numbers_where(&self, roles: &Roles, test: impl Fn(&Profile) -> bool) -> Family<'_> {
        self.free_where(roles, |profile| profile.has_numbers() && !profile.is_index() && test(profile))
    }

    /// The first free column that passes a test, if the key is still to be guessed.
    pub fn find_for(
        &self,
        roles: &Roles,
        key: &dyn Spec,
        test: impl Fn(&Profile) -> bool,
    ) -> Option<&Profile<'_>> {
        roles.is_open(key).then(|| self.free(roles).into_iter().find(|profile| test(profile)))?
    }

    /// Gives the key to the first free column that passes a test.
    pub fn fill(&self, roles: &mut Roles, key: &dyn Spec, test: impl Fn(&Profile) -> bool) {
        roles.assign(key, self.find_for(roles, key, test).map(Profile::title));
    }

    pub fn named(&self, title: &str) -> Option<&Profile<'_>> {
        self.profiles.iter().find(|profile| profile.title() == title)
    }

    pub fn of(&self, roles: &Roles, key: &dyn Spec) -> Option<&Profile<'_>> {
        self.named(roles.value(key)?)
    }

    /// The columns of these keys.
    pub fn all_of(&self, roles: &Roles, keys: &[&dyn Spec]) -> Family<'_> {
        keys.iter().flat_map(|key| roles.titles(*key)).filter_map(|title| self.named(title)).collect()
    }

    /// Each sampled row's level.
    pub fn codes(&self, levels: &Levels) -> Vec<u32> {
        self.sampled.iter().map(|&row| levels.at(row)).collect()
    }

    /// Under this many rows, a column can line up with another by luck.
    pub fn is_small(&self) -> bool {
        self.sampled.len() < 20
    }
}
