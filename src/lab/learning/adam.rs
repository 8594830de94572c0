//! Adam (Kingma and Ba 2015): gradient descent with a step size of its own for each parameter.

use super::{Layer, Network};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.99;
const EPSILON: f64 = 1e-8;

#[derive(Clone)]
pub struct Adam {
    /// For each parameter, the running means of its slope and of its squared slope.
    moments: Vec<(f64, f64)>,
    steps: i32,
}

impl Adam {
    pub fn new(network: &Network) -> Self {
        Self { moments: vec![(0.0, 0.0); network.size()], steps: 0 }
    }

    pub fn step(&mut self, network: &mut Network, gradient: &[Layer], rate: f64) {
        self.steps += 1;
        // Both means start at 0, which this makes up for.
        let rate = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt() / (1.0 - MEAN_DECAY.powi(self.steps));
        let mut moments = self.moments.iter_mut();
        let parameters = network.layers.iter_mut().flat_map(Layer::parameters_mut);
        for (values, slopes) in parameters.zip(gradient.iter().flat_map(Layer::parameters)) {
            for ((value, slope), (mean, square)) in values.iter_mut().zip(slopes).zip(&mut moments) {
                *mean += (1.0 - MEAN_DECAY) * (slope - *mean);
                *square += (1.0 - SQUARE_DECAY) * (slope * slope - *square);
                *value -= rate * *mean / (square.sqrt() + EPSILON);
            }
        }
    }
}
