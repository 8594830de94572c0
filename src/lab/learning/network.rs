//! A multilayer perceptron with ReLU units. Rows of a matrix are cases.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::stats::random::Generator;

#[derive(Clone, Debug)]
pub struct Layer {
    /// One row for each input.
    pub weights: Array2<f64>,
    pub biases: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Network {
    pub layers: Vec<Layer>,
}

/// Silences this share of the hidden units at random, and scales up the rest.
pub struct Dropout<'a> {
    pub rate: f64,
    pub random: &'a mut Generator,
}

/// A forward pass, with what the backward pass needs.
pub struct Pass {
    /// What went into each layer.
    inputs: Vec<Array2<f64>>,
    /// The slope of an active hidden unit: 1, or more under dropout.
    gain: f64,
    pub outputs: Array2<f64>,
}

/// Plain slices, because these matrices are so small that setting up ndarray's iterators costs more than the sums.
fn flat(matrix: &Array2<f64>) -> &[f64] {
    matrix.as_slice().expect("matrices are stored row by row")
}

fn flat_mut(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("matrices are stored row by row")
}

/// Unlike `dot`, always stored row by row.
fn product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Array2<f64> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &left, &right, 0.0, &mut product);
    product
}

impl Layer {
    /// He's initialisation, which keeps the scale of the signal from layer to layer.
    fn new(inputs: usize, outputs: usize, random: &mut Generator) -> Self {
        let scale = (2.0 / inputs as f64).sqrt();
        let draw = || scale * random.sample::<f64, _>(StandardNormal);
        Self { weights: Array2::from_shape_simple_fn((inputs, outputs), draw), biases: vec![0.0; outputs] }
    }

    pub(super) fn apply(&self, inputs: &Array2<f64>) -> Array2<f64> {
        let biases = self.biases.repeat(inputs.nrows());
        let mut outputs = Array2::from_shape_vec((inputs.nrows(), self.biases.len()), biases)
            .expect("there is a row of biases for each case");
        ndarray::linalg::general_mat_mul(1.0, inputs, &self.weights, 1.0, &mut outputs);
        outputs
    }

    pub fn parameters(&self) -> [&[f64]; 2] {
        [flat(&self.weights), &self.biases]
    }

    pub fn parameters_mut(&mut self) -> [&mut [f64]; 2] {
        [flat_mut(&mut self.weights), &mut self.biases]
    }
}

impl Network {
    /// Takes the number of inputs, of units in each hidden layer, and of outputs.
    pub fn new(sizes: &[usize], random: &mut Generator) -> Self {
        let layers = sizes.iter().tuple_windows().map(|(&from, &to)| Layer::new(from, to, random));
        Self { layers: layers.collect() }
    }

    pub fn size(&self) -> usize {
        self.layers.iter().flat_map(Layer::parameters).map(<[f64]>::len).sum()
    }

    pub fn forward(&self, mut signal: Array2<f64>, mut dropout: Option<Dropout>) -> Pass {
        let gain = dropout.as_ref().map_or(1.0, |dropout| 1.0 / (1.0 - dropout.rate));
        let mut inputs = Vec::with_capacity(self.layers.len());
        for (depth, layer) in self.layers.iter().enumerate() {
            if depth > 0 {
                activate(flat_mut(&mut signal), gain, dropout.as_mut());
            }
            let outputs = layer.apply(&signal);
            inputs.push(std::mem::replace(&mut signal, outputs));
        }
        Pass { inputs, gain, outputs: signal }
    }

    /// Backpropagation: from the loss's slope along each output to its slope along each parameter.
    pub fn backward(&self, pass: &Pass, mut slopes: Array2<f64>) -> Vec<Layer> {
        let mut gradient = Vec::with_capacity(self.layers.len());
        for (depth, (layer, inputs)) in self.layers.iter().zip(&pass.inputs).enumerate().rev() {
            gradient
                .push(Layer { weights: product(inputs.t(), slopes.view()), biases: column_sums(&slopes) });
            if depth > 0 {
                slopes = product(slopes.view(), layer.weights.t());
                // A unit that was negative or dropped gave 0, and passes nothing back.
                for (slope, &unit) in flat_mut(&mut slopes).iter_mut().zip(flat(inputs)) {
                    *slope *= pass.gain * f64::from(unit > 0.0);
                }
            }
        }
        gradient.reverse();
        gradient
    }
}

fn activate(units: &mut [f64], gain: f64, dropout: Option<&mut Dropout>) {
    for unit in units.iter_mut() {
        *unit = gain * unit.max(0.0);
    }
    if let Some(Dropout { rate, random }) = dropout {
        for unit in units {
            *unit *= f64::from(random.random::<f64>() >= *rate);
        }
    }
}

fn column_sums(matrix: &Array2<f64>) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.ncols()];
    for row in flat(matrix).chunks_exact(matrix.ncols()) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += value;
        }
    }
    sums
}
