"""Print the reference values in tests/compare. It needs NumPy, SciPy and scikit-learn."""

import numpy as np
from scipy import stats
from sklearn.metrics import mean_pinball_loss, roc_auc_score

row = np.arange(400)
u, v, w, z = ((row * step % 1009 + 0.5) / 1009 for step in (389, 577, 211, 733))


def paired(name: str, first: np.ndarray, second: np.ndarray, rivals: int = 1) -> None:
    low, high = stats.ttest_rel(second, first).confidence_interval(1 - 0.05 / rivals)
    print(name, np.mean(second - first), low, high)


y = (v < u) * 1.0
a, b = (u + w) / 2, (3 * u + z) / 4
paired("brier, two rivals", (y - a) ** 2, (y - b) ** 2, rivals=2)
shared = row % 5 > 0
paired("brier, with gaps", ((y - a) ** 2)[shared], ((y - b) ** 2)[shared])
north = row % 4 == 0
print("brier, north", np.mean(((y - b) ** 2 - (y - a) ** 2)[north]))
print("auc, north", roc_auc_score(y[north], b[north]) - roc_auc_score(y[north], a[north]))

number = 10 * u + 4 * v
paired("mse", (number - 10 * u - 4 * w) ** 2, (number - 10 * u - 2) ** 2)


def pinball(low: float, high: float) -> float:
    ends = ((0.25, low), (0.75, high))
    return sum(mean_pinball_loss(number, 10 * u + end, alpha=level) for level, end in ends) / 2


print("pinball at shared levels", pinball(1, 3) - pinball(0, 4))

late = row >= 250
print("auc, later", roc_auc_score(y[late], a[late]), "observed, earlier", y[~late].mean())
print("brier change", ((y - a) ** 2)[late].mean() - ((y - a) ** 2)[~late].mean())
