//! The page's URL fragment: where the data comes from, what is on show, and the settings.

use itertools::Itertools;
use maud::html;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Staging;
use crate::Error;
use crate::chart::Theme;
use crate::settings::{Settings, parse};
use crate::view::Tab;

/// The outer page that fetches a file from another site, which the app itself may not.
const FETCHING_PAGE: &str = "open.html";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Source {
    #[default]
    None,
    /// The name of the user's own file, which the address does not hold.
    File(String),
    Sample(String),
    /// The address of a file on a website.
    Hosted(String),
    /// A packed snapshot.
    Report(String),
    /// A packed file.
    Data(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    pub source: Source,
    pub tab: Option<Tab>,
    pub settings: Settings,
    /// Leaves out the page's header and its ways to load a file.
    pub embed: bool,
    /// The id of the only chart to show.
    pub chart: Option<String>,
    /// The reader's own when absent.
    pub theme: Option<Theme>,
    /// The keys whose controls are shown, and `tabs` for the tab bar. All when absent.
    pub controls: Option<Vec<String>>,
    pub staging: Staging,
}

impl Address {
    pub fn parse(fragment: &str) -> Result<Self, Error> {
        let (mut address, mut settings) = (Self::default(), Vec::new());
        // Without a `=`, a fragment is an anchor in the page.
        let fragment =
            Some(fragment.trim_start_matches('#')).filter(|text| text.contains('=')).unwrap_or_default();
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()).into_owned() {
            let refusal = |wanted| Error::new(format!("“{key}” cannot be “{value}”: it takes {wanted}."));
            match key.as_str() {
                "file" => address.set_source(Source::File(value))?,
                "sample" => address.set_source(Source::Sample(value))?,
                "src" => address.set_source(Source::Hosted(value))?,
                "report" => address.set_source(Source::Report(value))?,
                "data" => address.set_source(Source::Data(value))?,
                "tab" => {
                    let wanted = || format!("one of {}", Tab::VARIANTS.iter().map(Tab::as_ref).join(", "));
                    address.tab = Some(value.to_lowercase().parse().map_err(|_| refusal(wanted()))?);
                }
                "embed" => address.embed = parse::switch(&value).map_err(refusal)?,
                "theme" => address.theme = Some(parse::choice(&value).map_err(refusal)?),
                "chart" => address.chart = Some(value).filter(|id| !id.is_empty()),
                "controls" => {
                    let keys = value.split(',').map(str::trim).filter(|key| !key.is_empty());
                    address.controls.get_or_insert_default().extend(keys.map(String::from));
                }
                _ => match address.staging.set(&key, &value) {
                    Some(checked) => checked.map_err(refusal)?,
                    None => settings.push((key, value)),
                },
            }
        }
        Ok(Self { settings: Settings::from_pairs(settings)?, ..address })
    }

    fn set_source(&mut self, source: Source) -> Result<(), Error> {
        match std::mem::replace(&mut self.source, source) {
            Source::None => Ok(()),
            _ => Err(Error::new("This link names its data twice. Keep one of sample, src, report and data.")),
        }
    }

    /// Without the `#`.
    pub fn fragment(&self) -> String {
        let source = match &self.source {
            Source::None => None,
            Source::File(name) => Some(("file", name.as_str())),
            Source::Sample(key) => Some(("sample", key.as_str())),
            Source::Hosted(url) => Some(("src", url.as_str())),
            Source::Report(packed) => Some(("report", packed.as_str())),
            Source::Data(packed) => Some(("data", packed.as_str())),
        };
        let controls = self.controls.as_ref().map(|keys| keys.join(","));
        let display = [
            self.tab.as_ref().map(|tab| ("tab", tab.as_ref())),
            self.embed.then_some(("embed", "yes")),
            self.chart.as_deref().map(|id| ("chart", id)),
            self.theme.as_ref().map(|theme| ("theme", theme.as_ref())),
            controls.as_deref().map(|keys| ("controls", keys)),
        ];
        let mut writer = form_urlencoded::Serializer::new(String::new());
        writer
            .extend_pairs(source)
            .extend_pairs(display.into_iter().flatten())
            .extend_pairs(self.staging.pairs())
            .extend_pairs(self.settings.pairs());
        // A fragment may hold these as they are, and people read and edit short links.
        let readable = [("%2C", ","), ("%2F", "/"), ("%3A", ":"), ("%40", "@")];
        readable.into_iter().fold(writer.finish(), |text, (code, sign)| text.replace(code, sign))
    }

    /// The link to give others, for a copy of Plumbline at `base`.
    pub fn url(&self, base: &str) -> String {
        let base = base.trim().split(['#', '?']).next().unwrap_or_default();
        let base = ["index.html", FETCHING_PAGE].iter().fold(base, |base, page| base.trim_end_matches(page));
        let scheme = if base.contains("://") { "" } else { "https://" };
        let (page, fragment) = match self.source {
            Source::Hosted(_) => (FETCHING_PAGE, self.fragment()),
            Source::File(_) => ("", Self { source: Source::None, ..self.clone() }.fragment()),
            _ => ("", self.fragment()),
        };
        format!("{scheme}{}/{page}#{fragment}", base.trim_end_matches('/'))
    }

    /// HTML to paste into a course page.
    pub fn iframe(&self, base: &str, title: &str, height: u32) -> String {
        iframe(&Self { embed: true, ..self.clone() }.url(base), title, height)
    }
}

/// HTML that frames any address.
pub fn iframe(url: &str, title: &str, height: u32) -> String {
    html! { iframe src=(url) title=(title) width="100%" height=(height) loading="lazy" style="border: 0" {} }
        .into_string()
}
