//! The three shapes of key: with a default, optional, and repeated.

/// Reads one value, or says what was wanted: "a whole number from 1 to 1,000".
pub type Parser<T> = fn(&str) -> Result<T, String>;

/// What the programs need to know about a key, whatever its type.
pub trait Spec {
    fn name(&self) -> &'static str;
    fn help(&self) -> &'static str;
    fn check(&self, text: &str) -> Result<(), String>;

    fn repeats(&self) -> bool {
        false
    }

    fn default(&self) -> Option<&'static str> {
        None
    }
}

/// A key that gives a typed value.
pub trait Key: Spec {
    type Value;

    /// Reads values that have passed [`Spec::check`].
    fn read(&self, values: &[String]) -> Self::Value;
}

pub struct Defaulted<T> {
    pub name: &'static str,
    pub default: &'static str,
    pub parse: Parser<T>,
    pub help: &'static str,
}

pub struct Optional<T> {
    pub name: &'static str,
    pub parse: Parser<T>,
    pub help: &'static str,
}

pub struct Repeated<T> {
    pub name: &'static str,
    pub parse: Parser<T>,
    pub help: &'static str,
}

macro_rules! spec {
    ($shape:ident { $($more:item)* }) => {
        impl<T> Spec for $shape<T> {
            fn name(&self) -> &'static str {
                self.name
            }

            fn help(&self) -> &'static str {
                self.help
            }

            fn check(&self, text: &str) -> Result<(), String> {
                (self.parse)(text).map(drop)
            }

            $($more)*
        }
    };
}

spec!(Defaulted {
    fn default(&self) -> Option<&'static str> {
        Some(self.default)
    }
});
spec!(Optional {});
spec!(Repeated {
    fn repeats(&self) -> bool {
        true
    }
});

impl<T> Key for Defaulted<T> {
    type Value = T;

    fn read(&self, values: &[String]) -> T {
        (self.parse)(values.first().map_or(self.default, String::as_str)).expect("values and defaults parse")
    }
}

impl<T> Key for Optional<T> {
    type Value = Option<T>;

    fn read(&self, values: &[String]) -> Option<T> {
        values.first().and_then(|text| (self.parse)(text).ok())
    }
}

impl<T> Key for Repeated<T> {
    type Value = Vec<T>;

    fn read(&self, values: &[String]) -> Vec<T> {
        values.iter().filter_map(|text| (self.parse)(text).ok()).collect()
    }
}
