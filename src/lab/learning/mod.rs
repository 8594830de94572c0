//! Small neural networks, and how they are trained.

mod adam;
mod ensemble;
mod loss;
mod model;
mod network;

pub use ensemble::{Ensemble, Votes};
pub use loss::{Loss, spread};
pub use model::{Data, Design, Model};
pub use network::{Dropout, Layer, Network};
