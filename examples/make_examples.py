"""Trains real models on the data that ships with scikit-learn, and saves their predictions.

The handwritten digits are by E. Alpaydin and C. Kaynak (UCI, CC BY 4.0). Only
speakers_simulated.csv and the files in simulated/ are made up.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import simulations
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

HERE = Path(__file__).parent
PIXELS, LABELS = load_digits(return_X_y=True)
TRAIN, TEST = train_test_split(np.arange(len(LABELS)), test_size=0.5, random_state=0)


def predictions(model: object, rows: np.ndarray = TEST) -> pd.DataFrame:
    fitted = model.fit(PIXELS[TRAIN] / 16, LABELS[TRAIN])
    rows = np.sort(rows)
    return pd.DataFrame(
        {"id": rows, "label": LABELS[rows], "prediction": fitted.predict(PIXELS[rows] / 16)}
    )


def graded(model: object, rows: np.ndarray = TEST[:300]) -> pd.DataFrame:
    """A smaller file, which says only whether each example was right."""
    table = predictions(model, rows)
    return pd.DataFrame({"id": table["id"], "correct": (table["label"] == table["prediction"]) * 1})


def small_forest(depth: int, tried: int) -> RandomForestClassifier:
    return RandomForestClassifier(10, max_depth=depth, max_features=tried, random_state=0)


def simulated_speakers() -> pd.DataFrame:
    """Two equally good models, each of which suits some speakers better."""
    generator = np.random.default_rng(3)
    speaker = np.repeat(np.arange(24), 25)
    tables = []
    for name in ("old", "new"):
        skill = generator.beta(12, 3, 24)[speaker]
        correct = (generator.random(len(speaker)) < skill) * 1
        columns = {"id": range(len(speaker)), "speaker": [f"s{s:02}" for s in speaker]}
        tables.append(pd.DataFrame({"model": name, **columns, "correct": correct}))
    return pd.concat(tables)


def main() -> None:
    tables = {
        "logistic": predictions(LogisticRegression(max_iter=1000)),
        "svm": predictions(SVC()),
        "logistic_train": predictions(LogisticRegression(max_iter=1000), TRAIN),
        "seeds": pd.concat(
            graded(kind(20, random_state=seed)).assign(model=name, seed=seed)
            for name, kind in (("forest", RandomForestClassifier), ("extra", ExtraTreesClassifier))
            for seed in range(4)
        ),
        "sweep": pd.concat(
            graded(small_forest(depth, tried)).assign(config=f"d{depth}-f{tried}")
            for depth in (5, 7, 9, 12)
            for tried in (4, 8, 16)
        ),
        "sweep_holdout": graded(small_forest(12, 8), TEST[300:]),
        "speakers_simulated": simulated_speakers(),
    }
    for name, table in tables.items():
        table.to_csv(HERE / f"{name}.csv", index=False)
    simulations.write_all(HERE / "simulated")


if __name__ == "__main__":
    main()
