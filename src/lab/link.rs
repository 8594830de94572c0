//! The Lab's URL fragment. The page edits it unchecked, so that it need not know any experiment.

use crate::Error;
use crate::export::share::Address;

/// The key that lists the places where the reader added points.
pub(super) const ADDED: &str = "added";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link(pub(crate) Vec<(String, String)>);

impl Link {
    /// The keys that mean what they mean in the dashboard's links.
    pub(super) const PRESENTATION: [&str; 9] =
        ["embed", "theme", "chart", "controls", "panel", "reveal", "size", "title", "question"];

    pub fn parse(fragment: &str) -> Self {
        Self(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// An empty value gives the key back to its default.
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.0.retain(|(name, _)| name != key);
        if !value.is_empty() {
            self.0.push((key.into(), value.into()));
        }
        self
    }

    /// Adds a value to those that the key has.
    pub fn and(mut self, key: &str, value: &str) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }

    fn part(&self, is_presentation: bool) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(name, _)| Self::PRESENTATION.contains(&name.as_str()) == is_presentation)
                .cloned()
                .collect(),
        )
    }

    /// How the experiment is to be shown.
    pub fn presentation(&self) -> Result<Address, Error> {
        Address::parse(&self.part(true).fragment())
    }

    /// The same run, shown in another way.
    pub fn presented(&self, presentation: &Address) -> Self {
        Self([self.part(false).0, Self::parse(&presentation.fragment()).0].concat())
    }

    /// Adds training points around one more place.
    pub fn with_place(self, x: f64, y: f64) -> Self {
        let places = more_places(self.get(ADDED).unwrap_or_default(), x, y);
        self.with(ADDED, &places)
    }

    /// Without the `#`.
    pub fn fragment(&self) -> String {
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        text.replace("%2C", ",").replace("%2F", "/")
    }
}

/// Places are written `x,y/x,y`.
pub(super) fn more_places(places: &str, x: f64, y: f64) -> String {
    let separator = if places.is_empty() { "" } else { "/" };
    format!("{places}{separator}{x:.2},{y:.2}")
}
