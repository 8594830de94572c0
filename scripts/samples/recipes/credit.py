"""Simulated credit scoring: a slight bias for everyone, and a large one for young low-income applicants."""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 20_000
SEED = 12
# What the model misses, on the logit scale.
GENERAL_BIAS = 0.09
YOUNG_LOW_INCOME_BIAS = 0.55


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    age = rng.choice(["18-25", "26-40", "41-60", "61+"], ROWS, p=[0.2, 0.33, 0.32, 0.15])
    young = age == "18-25"
    earnings = rng.normal(-0.3 * young, 1)
    income = np.select([earnings < -0.6, earnings < 0.55], ["low", "middle"], "high")
    score = rng.normal(-2.1 - 0.25 * earnings - 0.3 * (age == "61+"), 1.05)
    risk = expit(score + GENERAL_BIAS + YOUNG_LOW_INCOME_BIAS * (young & (income == "low")))
    return pd.DataFrame(
        {
            "probability": expit(score).round(4),
            "defaulted": rng.binomial(1, risk),
            "age": age,
            "income": income,
            "region": rng.choice(["north", "south", "east", "west"], ROWS),
        }
    )
