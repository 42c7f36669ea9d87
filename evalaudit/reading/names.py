"""What columns are called."""

import re

from evalaudit.io.table import key


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split()))


_CLUSTERS = "cluster speaker patient document video conversation"
ROLE_NAMES = {
    "id": _keys(
        "id example_id item_id question_id sample_id instance_id doc_id query_id task_id "
        "problem_id uid uuid guid qid"
    ),
    "label": _keys(
        "label labels y_true true_label target gold gold_label actual reference ground_truth truth"
    ),
    "prediction": _keys(
        "prediction predictions pred preds y_pred predicted predicted_label pred_label "
        "predicted_class hypothesis"
    ),
    "probability": _keys("probability prob proba y_prob y_proba y_score"),
    "score": _keys(
        "correct is_correct pass passed resolved success score acc accuracy exact_match loss reward"
    ),
    "model": _keys("model model_name"),
    "cluster": _keys(f"{_CLUSTERS} {_CLUSTERS.replace(' ', '_id ')}_id subject_id user_id"),
    "sample": _keys("sample sample_idx sample_index repeat repetition"),
    "run": _keys("seed random_seed run run_id"),
    "fold": _keys("fold cv_fold"),
}
# Used only where the names above find nothing.
SECOND_NAMES = {
    "label": _keys("answer expected correct_answer true_class y"),
    "prediction": _keys("output response model_answer y_hat"),
    "model": _keys("config configuration config_id"),
}
RIGHT_OR_WRONG = _keys("correct is_correct pass passed resolved success")
INPUT_TEXT = _keys("question text input source sentence query problem doc doc_hash")
PROMPT = _keys("prompt")
GROUPING = _keys(
    "repo repository subject task topic category domain dataset template passage site author"
)
QUERY = _keys("query query_id qid topic")
DOCUMENT = _keys("document document_id doc doc_id docno passage_id")
RELEVANCE = _keys("relevance rel relevant qrel")
P_VALUE = _keys("p p_value pval p_val")
CONFIGURATION = _keys("config configuration config_id trial name number params hypothesis test")
TRIAL = _keys("value state mean_test_score")

_PER_CLASS = re.compile(r"(?i)^(?:y_)?(?:probability|proba?)[\W_](.+)$|^(.+?)[\W_]probability$")
_HIGHER = _keys(
    "score scores reward pass passed correct resolved success acc accuracy match f1 auc precision "
    "recall bleu chrf rouge em"
)
_LOWER = _keys("loss error errors err cost latency perplexity ppl wer cer mse rmse mae")


def class_in_name(name: str) -> str | None:
    """The class in `prob_cat` or `cat_probability`."""
    match = _PER_CLASS.match(name)
    return None if match is None else match[1] or match[2]


def is_search_score(name: str) -> bool:
    """Whether this is a score in scikit-learn's `cv_results_`."""
    return name.startswith("mean_test_")


def is_higher_better(name: str) -> bool | None:
    """The direction that a score column's name implies. In `error_score`, the error decides."""
    words = set(re.findall(r"[a-z]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if words & _LOWER:
        return "neg" in words
    return True if words & _HIGHER or key(name) in ROLE_NAMES["score"] else None
