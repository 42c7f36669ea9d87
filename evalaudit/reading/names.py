"""What columns are called, and what a name says about its column."""

import re

from evalaudit.io.table import key, leaf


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
# These can mean only the truth, while `label`, `actual` or `answer` may be the model's.
EXPECTED = _keys(
    "expected expected_output expected_answer expected_label expected_result correct_answer "
    "correct_label gold_answer true_answer true_class"
)
ACTUAL = _keys("actual actual_output actual_answer actual_result")
# Used only where the names above find nothing.
SECOND_NAMES = {
    "label": _keys("answer y gt true") | EXPECTED,
    "prediction": _keys("output response model_answer y_hat"),
    "model": _keys("config configuration config_id"),
}
RIGHT_OR_WRONG = _keys("correct is_correct pass passed resolved success")
# This may say only that the call to the model returned.
STATUS = _keys("success")
# These are as often a fact about the example as a grade of the answer.
GRADE_OR_FEATURE = _keys("quality")
INPUT_TEXT = _keys("question text input source sentence query problem doc doc_hash")
PROMPT = _keys("prompt")
# One question is several examples if these differ.
REST_OF_INPUT = _keys("choices options context passage")
# Settings with fractions for values, which may be all that tells two systems apart.
SAMPLING = _keys("temperature top_p")
GROUPING = _keys(
    "repo repository subject task topic category domain dataset template passage site author"
)
# What a classifier calls its answer. The second kind as often describes the example.
CLASSIFIED = _keys("sentiment emotion polarity class class_name class_label top_class top_label")
CLASSIFIED_OR_GROUP = _keys("category topic intent tag language lang")
METRIC = _keys("metric metric_name measure criterion")
# A score under one of these names measures whatever a `metric` column says.
BARE_SCORE = _keys("score value metric_value")
FULL_MARKS = _keys("max_score max_points max_rating out_of points_possible")
QUERY = _keys("query query_id qid topic")
DOCUMENT = _keys("document document_id doc doc_id docno passage_id")
RELEVANCE = _keys("relevance rel relevant qrel")
# Columns whose cells are lists.
RELEVANT = _keys(
    "relevant relevant_ids relevant_docs relevant_doc_ids relevant_documents gold_ids gold_docs "
    "gold_doc_ids expected_ids reference_context_ids"
)
RETRIEVED = _keys(
    "retrieved retrieved_ids retrieved_docs retrieved_doc_ids retrieved_documents "
    "retrieved_context_ids ranked_ids ranking"
)
_TOP_LIST = re.compile(
    r"top(k|[2-9]|\d{2,4})(ids|docs|docids|chunks)?|(retrieved|ranked)(chunk|passage|page)(s|ids)"
)
LISTED_TRUTH = _keys("tags ner_tags references refs answers answers.text accepted_answers")
P_VALUE = _keys("p p_value pval p_val")
CONFIGURATION = _keys("config configuration config_id trial name number params hypothesis test")
TRIAL = _keys("value state mean_test_score")

_PER_CLASS = re.compile(r"(?i)^(?:y_)?(?:probability|proba?)[\W_](.+)$|^(.+?)[\W_]probability$")

# Whole names. A word inside a longer name settles nothing: `error_free` is good when high.
_RATES = RIGHT_OR_WRONG | _keys(
    "acc acc_norm accuracy balanced_accuracy exact_match em match f1 macro_f1 micro_f1 f1_macro "
    "precision recall specificity sensitivity auc roc_auc auroc dice iou ndcg mrr pass_rate "
    "success_rate win_rate solved is_resolved faithfulness answer_relevancy answer_relevance "
    "answer_correctness context_precision context_recall"
)
_HIGHER = _RATES | _keys(
    "score scores reward llm_score judge_score bleu chrf rouge rouge1 rouge2 rouge_l meteor comet "
    "bertscore r2 mcc correctness helpfulness coherence fluency groundedness quality"
)
_ERROR_RATES = _keys("wer cer error_rate brier")
_AMOUNTS = _keys(
    "loss log_loss nll error errors err abs_error absolute_error squared_error mse rmse mae "
    "perplexity ppl cost latency duration elapsed runtime"
)
_WHOSE_VERDICT = re.compile(
    "(is|llm)?(judge|grader|human|overall|final|answer|retrieval)(is)?(pass(ed|es)?|correct)"
)
# Plainly grades, but some tools report their presence and others their absence.
_EITHER_WAY = _keys("toxicity hallucination bias harmfulness model_graded_qa model_graded_fact")

_SPLITS = _keys("test val valid validation dev eval")
_QUALIFIERS = _SPLITS | _keys("cv mean avg average total metrics scores named result results")
_UNITS = _keys("ms msec s sec secs seconds milliseconds minutes us usd eur dollars pct percent")
_ERROR_WORDS = _keys("loss error errors err mse rmse mae perplexity ppl nll distance")
_QUANTITY_WORDS = (
    (_UNITS - {"pct", "percent"})
    | _ERROR_WORDS
    | _keys(
        "cost costs price spend savings latency time duration elapsed runtime tokens token count "
        "num length len size steps calls words chars bytes mb gb memory"
    )
)
_COUNT_WORDS = _keys("count counts qty quantity units sales demand age days goals price")
_BAND_WORDS = _keys("group class category range bin band bucket bracket tier level")
_VERDICT_WORDS = _keys("grade rating verdict judgment judgement mark assessment")
_DESCRIPTIVE_WORDS = _keys(
    "confidence conf prob probability proba logprob logit difficulty level weight age year date "
    "timestamp created temperature seed epoch step rank position order threshold z y retrieval "
    "rerank pred predicted prediction label target gold gt expected true max n version sentiment"
)
_ID_WORDS = _keys("id idx index uid uuid guid key filename fname")
_ID_NAMES = _keys(
    "file file_name path file_path image image_name image_path img name case row no nr number item "
    "example test test_name test_case utterance audio url"
)
# The id of a call to a model differs between files, and says nothing about the example.
_CALL_WORDS = _keys(
    "request trace span response completion call run job session message generation prediction "
    "pred predicted output result experiment model token log worker thread process container"
)
# Where a run took place, unless each row has one of its own: the nodes of a graph are examples.
_MACHINE_WORDS = _keys("gpu device pid host node batch")
# What a system was given or made along the way.
_BY_PRODUCT_WORDS = _keys(
    "prompt chunk retrieved top answer judge trial attempt trajectory rollout"
)
_EXAMPLE_WORDS = _keys(
    "example item sample instance case question problem task image img audio utterance utt clip "
    "video patient"
)
_INPUT_WORDS = _keys("question input inputs instruction query problem sentence premise src task")
_INPUT_FILLERS = _keys("user text description statement content original raw eval test vars")
_FAILURE_WORDS = _keys("error errored exception failed failure crashed timeout timed skipped")
_FAILURE_FILLERS = _keys("is has had was message msg text flag")
_EVALUATION_WORDS = _keys(
    "judge grader grading scorer scoring eval evaluation evaluator api request server connection "
    "provider infra parse parsing timeout timed limit quota"
)
_SPEECH_WORDS = _keys("audio wav asr transcript transcription")
_BOX_NAMES = _keys("bbox box boxes bounding_box segmentation keypoints xmin xmax")
_BOX_PLACES = list(map(_keys, ["x y", "x1 y1", "cx cy", "xc yc", "x_center y_center", "left top"]))


def words(name: str) -> list[str]:
    """`latencyMs` and `latency_ms` have the same two."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _measure(name: str) -> str:
    """The key of a name without its unit, its cut-off, or a word such as `test` before it."""
    parts = words(re.sub(r"(@|_at_)\d+$", "", name))
    if len(parts) > 2 and parts[-2] in _SPLITS and parts[-1] in ("acc", "accuracy", "f1", "loss"):
        return parts[-1]  # what stands before the split is the name of a data set
    while len(parts) > 1 and parts[0] in _QUALIFIERS:
        parts.pop(0)
    if len(parts) > 1 and parts[-1] in _UNITS:
        parts.pop()
    whole = "".join(parts)
    return whole.removesuffix("score") if whole.removesuffix("score") in _HIGHER else whole


def is_higher_better(name: str) -> bool | None:
    """The direction of a score whose whole name is known."""
    measure, lower = _measure(name), _ERROR_RATES | _AMOUNTS
    if _WHOSE_VERDICT.fullmatch(measure):
        return True
    if measure in lower:
        return False
    # scikit-learn puts `neg_` before a loss that it has negated.
    is_negated = measure.startswith("neg") and measure.removeprefix("neg") in lower
    return True if measure in _HIGHER or is_negated else None


def is_rate(name: str) -> bool:
    """Whether this is the name of a share, which runs from 0 to 1 or from 0 to 100."""
    return _measure(name) in _RATES


def is_quantity(name: str) -> bool:
    """Whether this is a cost, time, count or error, whose values have no upper end."""
    return _measure(name) not in _ERROR_RATES and not _QUANTITY_WORDS.isdisjoint(words(name))


def is_count(name: str) -> bool:
    """Whether whole numbers under this name say how many, and are no codes for classes."""
    return not _COUNT_WORDS.isdisjoint(own := words(name)) and _BAND_WORDS.isdisjoint(own)


def is_cost(name: str) -> bool:
    return _measure(name) in ("cost", "latency")


def is_grade(name: str) -> bool:
    """Whether the name is that of a judgment of the model's answer."""
    if _measure(name) in _HIGHER | _ERROR_RATES | _EITHER_WAY:
        return True
    return words(name)[-1:] == ["score"] and _DESCRIPTIVE_WORDS.isdisjoint(words(name))


def is_retrievers_score(name: str) -> bool:
    """Whether the name is like `top_score` or `retrieval_similarity`."""
    first, *rest = words(name) or [""]
    is_of_a_search = re.fullmatch(r"top1?|retrieval|retriever|rerank(er)?", first) is not None
    return is_of_a_search and rest[-1:] in (["score"], ["similarity"]) and len(rest) == 1


def is_about_outliers(name: str) -> bool:
    return not {"anomaly", "outlier", "iforest", "isolation"}.isdisjoint(words(name))


def is_no_grade(name: str) -> bool:
    """Whether the name is that of a measurement, or of a fact about the example."""
    own = set(words(name))
    return bool(own & (_QUANTITY_WORDS | _DESCRIPTIVE_WORDS | _ID_WORDS)) or leaf(name) in GROUPING


def ends_in_grade(name: str) -> bool:
    """Whether the last word is a known grade, as in `citation_accuracy`."""
    return any(word in _HIGHER - {"score"} | _ERROR_RATES for word in words(name)[-1:])


def may_be_grade(name: str) -> bool:
    """Whether numbers under this name could say how good an answer is."""
    is_error = not _ERROR_WORDS.isdisjoint(words(name))
    return is_error or ends_in_grade(name) or not is_no_grade(name)


def is_verdict(name: str) -> bool:
    return not _VERDICT_WORDS.isdisjoint(words(name)[-1:])


def is_id(name: str) -> bool:
    own = words(name)
    is_named = (own and own[-1] in _ID_WORDS) or key(name) in _ID_NAMES
    return bool(is_named) and not is_about_a_call(name)


def is_about_a_call(name: str) -> bool:
    return not _CALL_WORDS.isdisjoint(words(name))


def is_about_a_machine(name: str) -> bool:
    return not _MACHINE_WORDS.isdisjoint(words(name))


def is_example_id(name: str) -> bool:
    """Whether the name is that of the example's own id, as `image_id` is and `url` need not be."""
    return is_id(name) and not _EXAMPLE_WORDS.isdisjoint(words(name))


def is_record_id(name: str) -> bool:
    """Whether it names a record that the run did not make, as `customer_id` does."""
    own = words(name)
    is_named = key(name) in ("filename", "fname") or own[-1:] in (["id"], ["uid"])
    return is_named and is_id(name) and _BY_PRODUCT_WORDS.isdisjoint(own)


def is_input(name: str) -> bool:
    """Whether the name is that of what the model was asked, such as `user_input`."""
    own = set(words(name))
    is_compound = bool(own & _INPUT_WORDS) and own <= _INPUT_WORDS | _INPUT_FILLERS
    return key(name) in INPUT_TEXT or (is_compound and key(name) != "task")


def is_input_or_prompt(name: str) -> bool:
    return is_input(name) or key(name) in PROMPT


def is_failure(name: str) -> bool:
    own = set(words(name))
    return bool(own & _FAILURE_WORDS) and own.isdisjoint({"no", "not", "free", "rate"})


def is_bare_failure(name: str) -> bool:
    """Whether the name says that something failed and not what: `error`, but not `tests_failed`."""
    return is_failure(name) and set(words(name)) <= _FAILURE_WORDS | _FAILURE_FILLERS


def is_evaluation_failure(name: str) -> bool:
    """Whether the name itself blames the evaluation, as `judge_failed` does."""
    own = set(words(name))
    is_explanation = bool(own & {"reason", "analysis", "category"})
    return is_failure(name) and bool(own & _EVALUATION_WORDS) and not is_explanation


def is_evaluation_success(name: str) -> bool:
    """Whether the name is like `judge_ok`."""
    *before, last = words(name) or [""]
    return last in ("ok", "valid", "succeeded", "success") and bool(set(before) & _EVALUATION_WORDS)


def is_status(name: str) -> bool:
    return words(name)[-1:] in (["status"], ["state"], ["outcome"])


def is_about_speech(header: list[str]) -> bool:
    own = {word for name in header for word in words(name)}
    return bool(own & _SPEECH_WORDS) and own.isdisjoint(["translation", "summary", "summaries"])


def lists_documents(header: list[str]) -> bool:
    """Whether a table with these columns has a row for each query and document."""
    keys = set(map(key, header))
    return bool(keys & DOCUMENT and keys & QUERY)


def has_boxes(header: list[str]) -> bool:
    """Whether a table with these columns lists detections."""
    keys = set(map(leaf, header))
    has_size = {"w", "h"} <= keys or {"width", "height"} <= keys or {"right", "bottom"} <= keys
    has_place = any(pair <= keys for pair in _BOX_PLACES)
    has_corners = {"x1", "y1"} <= keys and ({"x2", "y2"} <= keys or {"x0", "y0"} <= keys)
    return bool(keys & _BOX_NAMES) or (has_size and has_place) or has_corners


def class_in_name(name: str) -> str | None:
    """The class in `prob_cat` or `cat_probability`."""
    match = _PER_CLASS.match(name)
    return None if match is None else match[1] or match[2]


def is_search_score(name: str) -> bool:
    """Whether this is a score in scikit-learn's `cv_results_`."""
    return name.startswith("mean_test_")


_JUDGE_WORDS = _keys("judge grader evaluator autorater")
_PEOPLE_WORDS = _keys("human humans annotator expert manual")
_GRADING_WORDS = _VERDICT_WORDS | _keys(
    "label labels score scores eval evaluation correct pass passed is annotation preference winner"
)


def is_human_grade(name: str) -> bool:
    """Whether the name is like `human` or `expert_score`, and not like `human_answer`."""
    own = set(words(name))
    return bool(own & _PEOPLE_WORDS) and own <= _PEOPLE_WORDS | _GRADING_WORDS


def is_judges(name: str) -> bool:
    """Whether a judge wrote this column, be it a grade or its reasons."""
    return not _JUDGE_WORDS.isdisjoint(words(name))


def is_retrieved(name: str) -> bool:
    return key(name) in RETRIEVED or _TOP_LIST.fullmatch(key(name)) is not None
