"""A simulated loan portfolio: 1% predicted and 2% observed, so the ECE is tiny and the risk doubled."""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 12_000
SEED = 3
UNDERSTATEMENT = 2


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    probability = expit(rng.normal(-4.97, 0.9, ROWS))
    return pd.DataFrame(
        {
            "probability": probability.round(4),
            "defaulted": rng.binomial(1, UNDERSTATEMENT * probability),
            "product": rng.choice(["mortgage", "car", "card"], ROWS, p=[0.5, 0.2, 0.3]),
        }
    )
