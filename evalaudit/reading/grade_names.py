"""Names of grades that are known by one of their words, and not as a whole."""

import re
from collections.abc import Sequence

from evalaudit.reading.titles import parts, title, word_set

_VERDICTS = word_set(
    "correct correctly iscorrect correctness right pass passed passes passing resolved solved "
    "success successful succeeded ok match matched matches hit hits em accurate acc accuracy "
    "ex exact functional met achieved accomplished win won faithful grounded relevant supported "
    "acierto correcto correcta correto correta korrekt benar 正确 是否正确"
)
_OPINIONS = word_set(
    "score scores grade rating reward verdict judgment judgement judge eval evaluation "
    "assessment result outcome mark marks points overall metric metrics"
)
_OVERLAPS = word_set(
    "dice dsc iou miou jaccard bleu sacrebleu chrf ter rouge rougel meteor cider comet bleurt "
    "bertscore wer cer overlap"
)
_MEASURES = _OVERLAPS | word_set(
    "accuracy acc precision recall f fscore em auc auroc ap map mrr rr ndcg dcg hit hits psnr ssim "
    "lpips pesq stoi sdr similarity sim cosine relevance relevancy faithfulness groundedness "
    "correctness coherence fluency consistency adherence coverage clarity quality factuality "
    "sensitivity specificity hallucination toxicity accuracies aucs"
)
_ERRORS = word_set("error err mse rmse mae mape smape rmsd loss nll perplexity ppl hausdorff hd")
_COSTS = word_set("cost costs usd latency duration elapsed runtime time seconds sec secs ms")
# With one of these, a column is a setting, a count, or a fact about the example or the call.
_OTHER_THINGS = word_set(
    "id idx index n num number count total max min threshold weight std sd var len length tokens "
    "token words chars confidence conf prob probability proba logprob logit difficulty level "
    "expected gold gt true truth target reference should pred predicted time ms seconds latency "
    "cost date timestamp rank seed temperature version code reason reasoning explanation "
    "parse parsed parsing api request http call extraction cache cached attempts retries "
    "invalid sentiment credit risk anomaly"
)
_MEANS, _SPREADS = word_set("mean avg average"), word_set("std sd stdev stddev")
_MOMENTS = word_set(
    "start started end ended finish finished created stamp timestamp date limit max"
)
_MATCHES_THE_TRUTH = re.compile(
    r"^(?!should|expect).*\b(match(e[sd])?|equals?|agrees?) (with |to )?(the )?"
    r"(gold|gt|expected|ref|reference|target|(ground )?truth)( answer| label| output)?$"
)
_F1 = re.compile(r"(?i)(?<![^\W_])(m[ai]cro|weighted)?f1(?![^\W_])")
_QUALITY = re.compile(r"\w{4,}ness")


def _says(name: str, words: frozenset[str]) -> bool:
    own = parts(name.rpartition(".")[2])
    whole = parts(name)[-len(own) - 1 :] if own in (("value",), ("score",)) else own
    is_nested = parts(name)[:1] in (("scores",), ("metrics",)) and "." in name
    is_said = not words.isdisjoint(whole) or (is_nested and words is _OPINIONS)
    return is_said and _OTHER_THINGS.isdisjoint(_without_subject(whole))


def _without_subject(words: tuple[str, ...]) -> tuple[str, ...]:
    """In `pred_correct` and `token_f1`, the last word decides."""
    last = [word for word in words if not word.isdecimal()][-1:]
    is_decided = last and last[0] in (_VERDICTS | _MEASURES) - {"pass", "success", "hit", "hits"}
    return tuple(w for w in words if w in ("expected", "should", "cache")) if is_decided else words


def is_verdict(name: str) -> bool:
    """Whether zeros and ones under this name say if an answer is right."""
    is_done = not {"task", "goal"}.isdisjoint(parts(name)) and parts(name)[-1] == "completed"
    is_compared = _MATCHES_THE_TRUTH.search(" ".join(parts(name))) is not None
    return (is_done or is_compared or _says(name, _VERDICTS)) and not (
        title(name).side == "truth" and "correct" in parts(name)[:1]
    )


def has_a_verdict_word(name: str) -> bool:
    return not _VERDICTS.isdisjoint(parts(name))


def is_check(name: str) -> bool:
    """Whether the name says that one step went well, as `format_ok` does."""
    *before, last = parts(name) or [""]
    return bool(before) and last in ("ok", "success", "successful", "succeeded")


def aggregates(header: Sequence[str]) -> dict[str, str]:
    """Each column such as `mean_f1` that has its `std_f1`, with that column."""
    means, spreads = (
        {tuple(w for w in parts(n) if w not in own): n for n in header if own & {*parts(n)}}
        for own in (_MEANS, _SPREADS)
    )
    return {name: spreads[rest] for rest, name in means.items() if rest in spreads}


def is_opinion(name: str) -> bool:
    """Whether the name is that of a judgment, without saying of what."""
    return _says(name, _OPINIONS)


def is_measure(name: str) -> bool:
    """Whether the name has a word for a measure of quality, as `bleu_4` and `conciseness` do."""
    if (words := parts(name))[-2:] == ("reciprocal", "rank"):
        return True
    qualities = frozenset(filter(_QUALITY.fullmatch, words))
    is_feature = "f" in words and not _F1.search(name) and "score" not in words
    return _says(name, (_MEASURES - {"f"} if is_feature else _MEASURES) | qualities)


def is_overlap(name: str) -> bool:
    """Whether the name is that of a measure of how much of a mask or a text is right."""
    return _says(name, _OVERLAPS)


def is_error(name: str) -> bool:
    return _says(name, _ERRORS)


def is_spending(name: str) -> bool:
    """Whether the name is that of a cost or of a length of time."""
    words = parts(name)
    is_timed = not _COSTS.isdisjoint(words) or words[-2:] == ("latency", "s")
    return (
        is_timed and _MOMENTS.isdisjoint(words) and words != ("time",) and not title(name).is_firm
    )


def may_judge(name: str) -> bool:
    return is_verdict(name) or is_opinion(name) or is_measure(name) or is_error(name)


def describes(name: str) -> bool:
    """Whether the name is that of a setting, a count, or a fact about the example or the call."""
    return not _OTHER_THINGS.isdisjoint(parts(name))
