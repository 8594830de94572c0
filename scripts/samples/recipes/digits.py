"""A real overconfident classifier: a network fitted to few images, with nothing to restrain it.

The images are the Optical Recognition of Handwritten Digits set (E. Alpaydin and C. Kaynak, UCI Machine
Learning Repository) that scikit-learn ships. The sample holds the logits of the images not trained on.
"""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

TRAINING_IMAGES = 100
SEED = 1


def make() -> pd.DataFrame:
    images, digits = load_digits(return_X_y=True)
    seen, unseen, seen_digits, unseen_digits = train_test_split(
        images / 16, digits, train_size=TRAINING_IMAGES, stratify=digits, random_state=SEED
    )
    network = MLPClassifier((64,), alpha=0, learning_rate_init=0.05, max_iter=1_000, random_state=SEED)
    network.fit(seen, seen_digits)
    hidden = np.maximum(unseen @ network.coefs_[0] + network.intercepts_[0], 0)
    logits = hidden @ network.coefs_[1] + network.intercepts_[1]
    columns = {f"logit_{digit}": logits[:, digit].round(2) for digit in range(10)}
    return pd.DataFrame({"label": unseen_digits, **columns})
