"""Simulated click predictions that start calibrated, grow overconfident for two weeks, and stay so.

The ranking stays as good as it was, so a new temperature mends the model.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS_A_DAY = 5_000
SEED = 6
CALM_DAYS, DRIFTING_DAYS, LAST_DAYS = 7, 14, 4
FINAL_SHARPENING = 1.55


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    days = CALM_DAYS + DRIFTING_DAYS + LAST_DAYS
    day = np.repeat(np.arange(days), ROWS_A_DAY)
    sharpening = np.interp(day, [CALM_DAYS - 1, CALM_DAYS + DRIFTING_DAYS], [1, FINAL_SHARPENING])
    logit = rng.normal(-0.55, 0.8, day.size)
    return pd.DataFrame(
        {
            "date": np.datetime64("2026-03-01") + day,
            "probability": expit(sharpening * logit).round(3),
            "clicked": rng.binomial(1, expit(logit)),
            "device": rng.choice(["phone", "desktop"], day.size, p=[0.7, 0.3]),
        }
    )
