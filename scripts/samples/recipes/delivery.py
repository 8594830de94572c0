"""Quantiles of simulated delivery times, from gradient-boosted trees that this script trains.

The noise grows with distance and traffic, so intervals of one width are too wide for short quiet trips
and too narrow at rush hour. Trees fitted to few rows put their quantiles a little too close together.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor

TRAINING_ROWS = 1_500
ROWS = 4_000
SEED = 4
LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
TRAFFIC = ["light", "moderate", "rush hour"]


def trips(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each trip's kilometres and traffic, and the minutes that it took."""
    distance = rng.uniform(0.5, 12, rows).round(1)
    traffic = rng.choice(len(TRAFFIC), rows, p=[0.5, 0.25, 0.25])
    usual = 12 + distance * np.array([1.8, 2.4, 4.2])[traffic]
    spread = (1 + 0.25 * distance) * np.array([0.3, 0.8, 3.6])[traffic]
    delay = (rng.gamma(9, size=rows) - 9) / 3
    return np.column_stack([distance, traffic]), usual + spread * delay


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    seen, seen_minutes = trips(rng, TRAINING_ROWS)
    unseen, minutes = trips(rng, ROWS)
    quantiles = {}
    for level in LEVELS:
        trees = GradientBoostingRegressor(
            loss="quantile", alpha=level, n_estimators=300, max_depth=3, learning_rate=0.15, random_state=SEED
        )
        quantiles[f"q{round(100 * level):02}"] = trees.fit(seen, seen_minutes).predict(unseen).round(2)
    return pd.DataFrame(
        {
            "actual_minutes": minutes.round(2),
            **quantiles,
            "traffic": np.array(TRAFFIC)[unseen[:, 1].astype(int)],
            "distance_km": unseen[:, 0],
        }
    )
