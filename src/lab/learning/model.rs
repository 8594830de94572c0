//! A network with all that it needs to learn and to predict.

use std::f64::consts::TAU;

use ndarray::{Array2, Axis};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::adam::Adam;
use super::{Dropout, Layer, Loss, Network};
use crate::stats::random::Generator;

/// Cases, one to a row, and their outcomes.
#[derive(Clone, Debug, Default)]
pub struct Data {
    pub x: Array2<f64>,
    pub y: Vec<f64>,
}

impl Data {
    pub fn from_cases<const INPUTS: usize>(cases: impl IntoIterator<Item = ([f64; INPUTS], f64)>) -> Self {
        let (x, y): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let x = Array2::from_shape_vec((y.len(), INPUTS), x.concat()).expect("each case has all its inputs");
        Self { x, y }
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { x: select_rows(&self.x, rows), y: rows.iter().map(|&row| self.y[row]).collect() }
    }
}

/// Several times as fast as ndarray's `select` on rows this short.
fn select_rows(matrix: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    let (cells, width) = (matrix.as_slice().expect("matrices are stored row by row"), matrix.len_of(Axis(1)));
    let rows: Vec<&[f64]> = rows.iter().map(|row| &cells[row * width..][..width]).collect();
    Array2::from_shape_vec((rows.len(), width), rows.concat()).expect("rows are equally long")
}

#[derive(Clone, Copy)]
pub struct Design<'a> {
    pub inputs: usize,
    /// The number and the typical frequency of the fixed random waves that stand in for the inputs, if any
    /// (Rahimi and Recht 2007). Without them, ReLU networks carry on in straight lines where they have no
    /// data, and so agree there however little they know.
    pub waves: Option<(usize, f64)>,
    pub hidden: &'a [usize],
    pub dropout: f64,
    pub loss: Loss,
    /// The rows in each step of training.
    pub batch: usize,
}

#[derive(Clone)]
pub struct Model {
    /// Frequencies and phases.
    waves: Option<Layer>,
    network: Network,
    adam: Adam,
    dropout: f64,
    loss: Loss,
    batch: usize,
    random: Generator,
}

impl Model {
    pub fn new(design: Design, mut random: Generator) -> Self {
        let Design { inputs, waves, hidden, dropout, loss, batch } = design;
        let waves = waves.map(|(count, frequency)| Layer {
            weights: Array2::from_shape_simple_fn((inputs, count), || {
                frequency * random.sample::<f64, _>(StandardNormal)
            }),
            biases: (0..count).map(|_| random.random_range(0.0..TAU)).collect(),
        });
        let inputs = waves.as_ref().map_or(inputs, |waves| waves.biases.len());
        let network = Network::new(&[&[inputs], hidden, &[loss.outputs()]].concat(), &mut random);
        Self { waves, adam: Adam::new(&network), network, dropout, loss, batch, random }
    }

    /// How many parameters it learns.
    pub fn size(&self) -> usize {
        self.network.size()
    }

    /// Takes some steps, each on a batch drawn at random.
    pub fn train(&mut self, data: &Data, steps: usize, rate: f64) {
        let encoded = Data { x: self.encode(&data.x), y: data.y.clone() };
        for _ in 0..steps {
            let draw = |_| self.random.random_range(0..data.rows() as u32) as usize;
            let batch = encoded.select(&(0..self.batch).map(draw).collect::<Vec<_>>());
            let dropout = Dropout { rate: self.dropout, random: &mut self.random };
            let pass = self.network.forward(batch.x, (self.dropout > 0.0).then_some(dropout));
            let gradient = self.network.backward(&pass, self.loss.slopes(&pass.outputs, &batch.y));
            self.adam.step(&mut self.network, &gradient, rate);
        }
    }

    /// The outputs, with dropout off.
    pub fn predict(&self, x: &Array2<f64>) -> Array2<f64> {
        self.network.forward(self.encode(x), None).outputs
    }

    /// The outputs of several passes with dropout left on.
    pub fn sample(&self, x: &Array2<f64>, passes: usize, random: &mut Generator) -> Vec<Array2<f64>> {
        let encoded = self.encode(x);
        let pass = |_| self.network.forward(encoded.clone(), Some(Dropout { rate: self.dropout, random }));
        (0..passes).map(pass).map(|pass| pass.outputs).collect()
    }

    fn encode(&self, x: &Array2<f64>) -> Array2<f64> {
        match &self.waves {
            Some(waves) => waves.apply(x).mapv_into(f64::cos),
            None => x.clone(),
        }
    }
}
