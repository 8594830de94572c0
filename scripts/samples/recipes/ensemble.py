"""Five networks trained on simulated factory inspections, with very few from the new line.

Each line's parts lie in a region of their own, where faults follow a rule of their own. The old line is
noisy, which more data cannot mend. The new line is nearly free of noise, but the networks barely saw it.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

MEMBERS = 5
SEED = 2
LINES = ["main", "old", "new"]
TRAINING_ROWS = [2_000, 2_000, 20]
ROWS = [2_400, 1_000, 600]
CENTRES = np.array([[2, 0, 0, 0], [-2, 0, 0, 0], [0, 0, 0, 6]])
# The log odds of a fault, for each reading's distance from the line's centre.
RULES = np.array([[0, 7, 3, 0], [0, 1.0, -0.8, 0], [5, -4, 4, 0]])


def inspections(rng: np.random.Generator, rows: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each part's line, its readings and whether it was faulty."""
    line = rng.permutation(np.repeat(np.arange(len(LINES)), rows))
    offsets = rng.normal(0, 0.7, (line.size, CENTRES.shape[1]))
    faulty = rng.binomial(1, expit((offsets * RULES[line]).sum(axis=1)))
    return line, CENTRES[line] + offsets, faulty


def make() -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    _, seen, seen_faulty = inspections(rng, TRAINING_ROWS)
    line, unseen, faulty = inspections(rng, ROWS)
    members = {}
    for member in range(1, MEMBERS + 1):
        resampled = rng.integers(len(seen), size=len(seen))
        network = MLPClassifier((16, 16), learning_rate_init=0.01, max_iter=500, random_state=member)
        network.fit(seen[resampled], seen_faulty[resampled])
        members[f"member_{member}"] = network.predict_proba(unseen)[:, 1].clip(1e-4, 1 - 1e-4).round(4)
    return pd.DataFrame({"faulty": faulty, **members, "line": np.array(LINES)[line]})
