"""What people write in place of evalaudit: `python benchmarks/peers.py NAME FILE...`."""

import sys

import numpy as np
import pandas as pd


def joined(first: str, second: str, *columns: str) -> pd.DataFrame:
    def read(path: str) -> pd.DataFrame:
        if path.endswith(".jsonl"):
            return pd.read_json(path, lines=True)
        if path.endswith(".parquet"):
            return pd.read_parquet(path, columns=["id", *columns])
        return pd.read_csv(path, usecols=["id", *columns])

    return read(first).merge(read(second), on="id", suffixes=("_a", "_b"), validate="one_to_one")


def mcnemar_p(before: np.ndarray, after: np.ndarray) -> float:
    from statsmodels.stats.contingency_tables import mcnemar

    return mcnemar(np.bincount(2 * before + after, minlength=4).reshape(2, 2), exact=False).pvalue


def outcomes(table: pd.DataFrame) -> list[np.ndarray]:
    return [(table[f"label_{m}"] == table[f"prediction_{m}"]).to_numpy(int) for m in "ab"]


def accuracy(first: str, second: str) -> None:
    from statsmodels.stats.proportion import proportion_confint

    right = outcomes(joined(first, second, "label", "prediction"))
    print(
        [proportion_confint(one.sum(), len(one), method="wilson") for one in right],
        mcnemar_p(*right),
    )


def groups(first: str, second: str) -> None:
    table = joined(first, second, "label", "prediction", "subject")
    print([mcnemar_p(*outcomes(group)) for _, group in table.groupby("subject_a")])


def mean(first: str, second: str) -> None:
    from scipy.stats import ttest_rel

    table = joined(first, second, "score")
    print(ttest_rel(table["score_b"], table["score_a"]).confidence_interval())


def macro_f1(first: str, second: str) -> None:
    from scipy.stats import bootstrap

    table = joined(first, second, "label", "prediction")
    codes, classes = pd.factorize(
        pd.concat([table["label_a"], table["prediction_a"], table["prediction_b"]])
    )
    (label, before, after), k = codes.reshape(3, -1), len(classes)

    def score(cells: np.ndarray) -> float:
        confusion = np.bincount(cells, minlength=k * k).reshape(k, k)
        return np.mean(2 * confusion.diagonal() / (confusion.sum(0) + confusion.sum(1)))

    cells = label * k + before, label * k + after
    result = bootstrap(
        cells,
        lambda a, b: score(b) - score(a),
        paired=True,
        vectorized=False,
        n_resamples=10_000,
        batch=50,
        method="percentile",
    )
    print(result.confidence_interval)


def clusters(first: str, second: str) -> None:
    from scipy.stats import bootstrap

    table = joined(first, second, "label", "prediction", "speaker")
    before, after = outcomes(table)
    sums = table.assign(gain=after - before).groupby("speaker_a")["gain"].agg(["sum", "size"])

    def gain(total: np.ndarray, size: np.ndarray, axis: int) -> np.ndarray:
        return total.sum(axis) / size.sum(axis)

    data = sums["sum"].to_numpy(), sums["size"].to_numpy()
    print(
        bootstrap(
            data, gain, paired=True, n_resamples=10_000, batch=50, method="percentile"
        ).confidence_interval
    )


def sweep(path: str) -> None:
    from statsmodels.stats.multitest import multipletests

    wide = pd.read_csv(path).pivot(index="question_id", columns="model", values="score")
    best = wide.mean().idxmax()
    p_values = [mcnemar_p(wide[best].to_numpy(), wide[m].to_numpy()) for m in wide if m != best]
    print(best, multipletests(p_values, method="holm")[0].sum())


def arena(path: str) -> None:
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    battles = PairDataset.from_pandas(pd.read_csv(path, usecols=["model_a", "model_b", "winner"]))
    model = BradleyTerry(n_competitors=len(battles.competitors))
    print(pd.DataFrame(model.compute_ratings_and_cis(battles, significance_level=0.05)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
