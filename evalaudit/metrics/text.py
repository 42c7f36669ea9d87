"""Corpus metrics of generated text. sacrebleu and rapidfuzz supply each segment's statistics."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, mean_of_defined, ratio, shares
from evalaudit.errors import InputError, flag, import_extra
from evalaudit.metrics.base import Answers, Needs, Script, TotalsMetric

# sacrebleu keeps every reference's n-grams while it scores, so it is given a slice at a time.
SEGMENTS_AT_ONCE = 500


_HAN, _KANA = "\u3400-\u9fff\uf900-\ufaff", "\u3040-\u30ff"
_THAI_TO_KHMER = "\u0e00-\u109f\u1780-\u17ff"


def script_of(references: NDArray[Any]) -> Script:
    """Whether the references part their words with spaces, and if not, whether they are Chinese."""
    text = "".join(sorted(references.tolist())[:: max(len(references) // 1000, 1)])
    han, other = (len(re.findall(f"[{part}]", text)) for part in (_HAN, _KANA + _THAI_TO_KHMER))
    # Text that was already cut into words has a space after every few characters.
    if han + other < 0.3 * len(text) or text.count(" ") > 0.25 * len(text):
        return "spaced"
    return "chinese" if other < 0.05 * han else "unspaced"


class TextMetric(TotalsMetric):
    needs: Needs = "text"
    low = 0.0
    reaches_range_in_differences = False

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return answers.labels if best else np.full(len(answers.labels), "", dtype=object)


class SacreMetric(TextMetric):
    high = 100.0
    scorer: str

    def settings(self) -> dict[str, Any]:
        return {}

    def extract(self, answers: Answers) -> Floats:
        library = import_extra("sacrebleu.metrics", "text", flag("metric", self.name))
        scorer = getattr(library, self.scorer)(**self.settings())
        rows = []
        for start in range(0, len(answers.given), SEGMENTS_AT_ONCE):
            part = slice(start, start + SEGMENTS_AT_ONCE)
            given, references = answers.given[part].tolist(), answers.labels[part].tolist()
            rows += scorer._extract_corpus_statistics(given, [references])
        self.signature = str(scorer.get_signature())
        return np.array(rows, dtype=float)


class Bleu(SacreMetric):
    """The columns: both lengths, four counts of matched n-grams, and four of all n-grams."""

    name, scorer = "bleu", "BLEU"

    def settings(self) -> dict[str, Any]:
        tokenizer = {"spaced": "13a", "chinese": "zh", "unspaced": "char"}[self.task.script]
        # `force` only silences a log line about tokenised text.
        return {"force": True, "tokenize": tokenizer}

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        length, reference = totals[..., 0], totals[..., 1]
        matched, ngrams = totals[..., 2:6], totals[..., 6:10]
        unmatched = matched < 1e-9
        smoothed = np.where(unmatched, 0.5 ** np.cumsum(unmatched, axis=-1), matched)
        log_precision = np.log(ratio(smoothed, np.maximum(ngrams, 0))).mean(axis=-1)
        log_brevity = np.minimum(1 - ratio(reference, length), 0)
        score = np.nan_to_num(100 * np.exp(log_precision + log_brevity))
        return np.where(unmatched.all(axis=-1), 0, np.minimum(score, 100))


class ChrF(SacreMetric):
    """For each order, the columns count n-grams in the output, in the reference, and in both."""

    name, scorer = "chrf", "CHRF"

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        given, reference, matched = totals[..., 0::3], totals[..., 1::3], totals[..., 2::3]
        matched = np.where((given > 1e-9) & (reference > 1e-9), matched, np.nan)
        precision = mean_of_defined(ratio(matched, given), axis=-1)
        recall = mean_of_defined(ratio(matched, reference), axis=-1)
        return np.nan_to_num(100 * ratio(5 * precision * recall, 4 * precision + recall))


class WordErrorRate(TextMetric):
    name = "wer"
    higher_is_better, is_rate = False, True
    undefined_when = "the references have no words"

    def extract(self, answers: Answers) -> Floats:
        if self.task.script != "spaced":
            raise InputError(
                "wer counts words, and the references have no spaces between theirs. Cut the text "
                f"into words first, or use {flag('metric', 'chrf')}."
            )
        distance = import_extra(
            "rapidfuzz.distance", "text", flag("metric", "wer")
        ).Levenshtein.distance
        pairs = zip(map(str.split, answers.labels), map(str.split, answers.given), strict=True)
        return np.array([(distance(said, heard), len(said)) for said, heard in pairs], dtype=float)

    def from_totals(self, totals: Floats, weight: Floats) -> Floats:
        return ratio(totals[..., 0], totals[..., 1])

    def mass(self, data: Floats, weight: Floats) -> Floats:
        return shares(data[:, 1] * weight)

    def room(self, data: Floats, weight: Floats, value: float) -> tuple[Floats, Floats]:
        share = weight / weight.sum()
        return share * value, share * max(1 - value, value)

    def example_scores(self, data: Floats) -> Floats:
        return data[:, 0]
