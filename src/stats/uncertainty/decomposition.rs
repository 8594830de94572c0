//! Total uncertainty as noise in the outcome (aleatoric) plus disagreement among members (epistemic).

/// −Σ p ln p, in nats, with 0·ln 0 = 0.
pub fn entropy(p: &[f64]) -> f64 {
    p.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum::<f64>().max(0.0)
}

/// Summed in rising order, so that the order of members cannot break a tie between rows. Equal values
/// give exactly that value.
fn sorted_mean(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    if values[0] == values[values.len() - 1] {
        values[0]
    } else {
        values.iter().sum::<f64>() / values.len() as f64
    }
}

/// Neither part is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts {
    pub total: f64,
    pub aleatoric: f64,
    pub epistemic: f64,
}

impl Parts {
    /// The entropy of the mean, the mean entropy, and their difference, the mutual information.
    ///
    /// `members` holds each member's class probabilities in turn. Their mean is left in `mean`.
    pub fn of_classes(members: &[f64], mean: &mut [f64], scratch: &mut Vec<f64>) -> Self {
        let classes = mean.len();
        for (class, mean) in mean.iter_mut().enumerate() {
            scratch.clear();
            scratch.extend(members[class..].iter().step_by(classes));
            *mean = sorted_mean(scratch);
        }
        scratch.clear();
        scratch.extend(members.chunks(classes).map(entropy));
        let total = entropy(mean);
        // Only rounding can put the mean entropy above the entropy of the mean.
        let aleatoric = sorted_mean(scratch).min(total);
        Self { total, aleatoric, epistemic: total - aleatoric }
    }

    /// The mean of the variances (0 if there are none) and the variance of the means, dividing by their number.
    /// Also gives the mean of the means. Sorts both slices.
    pub fn of_numbers(means: &mut [f64], variances: &mut [f64]) -> (Self, f64) {
        let centre = sorted_mean(means);
        let epistemic = means.iter().map(|mean| (mean - centre).powi(2)).sum::<f64>() / means.len() as f64;
        let aleatoric = if variances.is_empty() { 0.0 } else { sorted_mean(variances) };
        (Self { total: aleatoric + epistemic, aleatoric, epistemic }, centre)
    }
}
