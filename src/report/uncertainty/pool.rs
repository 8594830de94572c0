//! Combining some of an ensemble's members, a case at a time.

use crate::predictions::Members;
use crate::stats::uncertainty::Parts;

pub(super) struct Pool<'a> {
    members: &'a Members,
    /// The last case's members: each one's class probabilities in turn, or their means in rising order.
    pub values: Vec<f64>,
    /// The last case's class probabilities, or its one mean.
    pub mean: Vec<f64>,
    chosen: Vec<usize>,
    scratch: Vec<f64>,
}

impl<'a> Pool<'a> {
    pub fn new(members: &'a Members) -> Self {
        let width = match members {
            Members::Binary(_) => 2,
            Members::Classes(scores) => scores[0].classes(),
            Members::Numeric { .. } => 1,
        };
        Self { members, values: Vec::new(), mean: vec![0.0; width], chosen: Vec::new(), scratch: Vec::new() }
    }

    /// Of the first members in this order that predict the case, up to `most`.
    pub fn combine(&mut self, case: usize, order: &[usize], most: usize) -> Parts {
        self.chosen.clear();
        self.chosen.extend(order.iter().filter(|&&member| self.members.has(member, case)).take(most));
        let chosen = &self.chosen;
        self.values.resize(chosen.len() * self.mean.len(), 0.0);
        let slots = chosen.iter().zip(self.values.chunks_mut(self.mean.len()));
        match self.members {
            Members::Binary(p) => slots
                .for_each(|(&member, out)| out.copy_from_slice(&[1.0 - p[member][case], p[member][case]])),
            Members::Classes(scores) => {
                slots.for_each(|(&member, out)| scores[member].probabilities(case, out))
            }
            Members::Numeric { means, variances } => {
                slots.for_each(|(&member, out)| out[0] = means[member][case]);
                self.scratch.clear();
                self.scratch
                    .extend(variances.iter().flat_map(|all| chosen.iter().map(|&member| all[member][case])));
                let (parts, centre) = Parts::of_numbers(&mut self.values, &mut self.scratch);
                self.mean[0] = centre;
                return parts;
            }
        }
        Parts::of_classes(&self.values, &mut self.mean, &mut self.scratch)
    }
}
