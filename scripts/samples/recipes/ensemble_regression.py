"""Five pairs of networks trained on simulated crop yields: one for the mean and one for the variance.

Dry fields are noisy, which more data cannot mend. Highland fields are quiet, but few were in training.
"""

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPRegressor

MEMBERS = 5
SEED = 5
FIELDS = ["irrigated", "dry", "highland"]
TRAINING_ROWS = [1_000, 1_000, 5]
ROWS = [1_400, 1_000, 600]
CENTRES = np.array([[1.5, 0, 0], [-1.5, 0, 0], [0, 0, 5]])
NOISE = np.array([0.25, 0.8, 0.25])
USUAL_YIELD = 8


def harvests(rng: np.random.Generator, rows: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each field's kind, its water, fertiliser and altitude, and its yield above the usual."""
    field = rng.permutation(np.repeat(np.arange(len(FIELDS)), rows))
    inputs = CENTRES[field] + rng.normal(0, 0.7, (field.size, CENTRES.shape[1]))
    water, fertiliser, altitude = inputs.T
    expected = 0.7 * water + np.sin(1.5 * fertiliser) * np.cos(0.6 * altitude) - 0.1 * altitude**2
    return field, inputs, rng.normal(expected, NOISE[field] * np.exp(0.3 * fertiliser))


def network(loss: str, seed: int) -> MLPRegressor:
    return MLPRegressor(loss=loss, hidden_layer_sizes=(32,), learning_rate_init=0.01, random_state=seed)


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    _, seen, seen_yields = harvests(rng, TRAINING_ROWS)
    field, unseen, yields = harvests(rng, ROWS)
    means, variances = {}, {}
    for member in range(1, MEMBERS + 1):
        resampled = rng.integers(len(seen), size=len(seen))
        inputs, targets = seen[resampled], seen_yields[resampled]
        mean = network("squared_error", member).fit(inputs, targets)
        # The Poisson loss fits a positive mean, here that of the squared residuals.
        variance = network("poisson", member).fit(inputs, (targets - mean.predict(inputs)) ** 2)
        means[f"mean_{member}"] = (USUAL_YIELD + mean.predict(unseen)).round(3)
        variances[f"variance_{member}"] = variance.predict(unseen).round(4)
    return pd.DataFrame(
        {
            "actual_yield": (USUAL_YIELD + yields).round(3),
            **means,
            **variances,
            "field": np.array(FIELDS)[field],
        }
    )
