//! What the Lab's page asks of its worker, and what comes back.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::export::Artifact;
use crate::view::Panel;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Runs what this fragment names, or carries on with it. A later `Run` ends it.
    Run(String),
    /// Ends the run under way at its next step.
    Stop,
    /// Makes a download. `page` is the Lab's own address.
    Make { name: String, page: String },
    /// Makes the address at which the dashboard shows these predictions.
    Open { name: String, page: String },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Refused(Error),
    /// The fragment is valid, and names the experiment with this key.
    Accepted(String),
    /// What is under way, and the share of it that is done.
    Progress(String, f64),
    Panels(Vec<Panel>),
    Made(Artifact),
    Address(String),
}
