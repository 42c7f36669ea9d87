"""Metrics of generated text. sacrebleu and rapidfuzz supply most segments' statistics.

An example's truth is a tuple of references.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalaudit.arrays import Floats, mean_of_defined, ratio, shares
from evalaudit.errors import InputError, flag, import_extra
from evalaudit.metrics import tokens
from evalaudit.metrics.base import Answers, Needs, TotalsMetric
from evalaudit.metrics.ngrams import shared_ngrams
from evalaudit.metrics.scores import Mean

# sacrebleu keeps every reference's n-grams while it scores, so it is given a slice at a time.
SEGMENTS_AT_ONCE = 500


class TextMetric(TotalsMetric):
    needs: Needs = "text"
    low = 0.0
    reaches_range_in_differences = False
    takes_tokenizer = True

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        return np.array([own[0] if best else "" for own in answers.labels], dtype=object)

    def library(self, module: str) -> Any:
        return import_extra(module, "text", flag("metric", self.name))


class SacreMetric(TextMetric):
    high = 100.0

    @abstractmethod
    def scorer(self) -> Any: ...

    def signed_scorer(self, answers: Answers) -> Any:
        """The scorer, whose settings become this metric's signature."""
        scorer, counts = self.scorer(), set(map(len, answers.labels))
        scorer.num_refs = counts.pop() if len(counts) == 1 else -1
        self.signature = str(scorer.get_signature())
        return scorer


class Bleu(SacreMetric):
    """The columns: both lengths, four counts of matched n-grams, and four of all n-grams."""

    name = "bleu"

    def scorer(self) -> Any:
        tokenizer = self.task.tokenizer or tokens.usual_tokenizer(self.task.script)
        return tokens.bleu_scorer(tokenizer, flag("metric", self.name))

    def extract(self, answers: Answers) -> Floats:
        scorer, rows = self.signed_scorer(answers), []
        for start in range(0, len(answers.given), SEGMENTS_AT_ONCE):
            part = slice(start, start + SEGMENTS_AT_ONCE)
            # sacrebleu takes None where a segment has fewer references than others.
            references = list(zip_longest(*answers.labels[part]))
            rows += scorer._extract_corpus_statistics(answers.given[part].tolist(), references)
        return np.array(rows, dtype=float)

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

    name, takes_tokenizer = "chrf", False

    def scorer(self) -> Any:
        return self.library("sacrebleu.metrics").CHRF()

    def extract(self, answers: Answers) -> Floats:
        """sacrebleu's counts, without its loop over every character of every segment."""
        longest = self.signed_scorer(answers).char_order
        sizes = np.fromiter(map(len, answers.labels), np.intp)
        example = np.repeat(np.arange(len(sizes)), sizes)
        given = ["".join(text.split()) for text in answers.given[example]]
        true = ["".join(text.split()) for own in answers.labels for text in own]
        ours, theirs = (
            np.maximum(np.subtract.outer(list(map(len, texts)), np.arange(longest)), 0)
            for texts in (given, true)
        )
        counts = ours * (theirs > 0), theirs, shared_ngrams(given, true, longest)
        rows = np.stack(counts, axis=-1).reshape(-1, 3 * longest)
        # Each example takes its best reference, and the first of equals.
        order = np.lexsort((-self.from_totals(rows, np.ones(len(rows))), example))
        return np.asarray(rows[order[np.cumsum(sizes) - sizes]])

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

    def splitter(self) -> Callable[[str], Sequence[str]]:
        if not (tokens.is_spaced(self.task.script) or self.task.tokenizer):
            raise InputError(
                "wer counts words, and the references have no spaces between theirs. Cut the text "
                f"into words with {flag('tokenize')}, or use {flag('metric', 'cer')}."
            )
        return tokens.splitter(self.task.tokenizer, str.split)

    def extract(self, answers: Answers) -> Floats:
        if any(len(own) > 1 for own in answers.labels):
            raise InputError(
                f"{self.name} takes one reference for an example, and there are several. Keep "
                f"one, or use {flag('metric', 'chrf')}."
            )
        split, distance = self.splitter(), self.library("rapidfuzz.distance").Levenshtein.distance
        truths = (split(own[0]) for own in answers.labels)
        pairs = zip(truths, map(split, answers.given), strict=True)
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


class CharacterErrorRate(WordErrorRate):
    """Spaces are characters too, as in jiwer."""

    name, takes_tokenizer = "cer", False
    undefined_when = "the references are empty"

    def splitter(self) -> Callable[[str], Sequence[str]]:
        return str.strip


class Overlap(TextMetric, Mean):
    """The mean over examples of an F-measure of words, against the reference that suits best."""

    high, is_rate, reaches_range_in_differences = 1.0, True, True
    words = staticmethod(tokens.rouge_words)
    order = 1  # the length of the n-grams
    when_both_empty = 0.0

    def shared(self) -> Callable[[list[Any], list[Any]], int]:
        return lambda one, other: (Counter(one) & Counter(other)).total()

    def extract(self, answers: Answers) -> Floats:
        split, shared = tokens.splitter(self.task.tokenizer, self.words), self.shared()

        def ngrams(text: str) -> list[Any]:
            words = split(text if self.task.tokenizer else tokens.characters_apart(text))
            shifted = (words[start:] for start in range(self.order))
            return words if self.order == 1 else list(zip(*shifted, strict=False))

        def f_measure(given: list[Any], true: list[Any]) -> float:
            size = len(given) + len(true)
            return 2 * shared(given, true) / size if size else self.when_both_empty

        pairs = zip(map(ngrams, answers.given), answers.labels, strict=True)
        scores = [max(f_measure(given, ngrams(true)) for true in own) for given, own in pairs]
        return np.array(scores, dtype=float)[:, None]


class Rouge1(Overlap):
    name = "rouge-1"


class Rouge2(Overlap):
    name, order = "rouge-2", 2


class RougeL(Overlap):
    name = "rouge-l"

    def shared(self) -> Callable[[list[Any], list[Any]], int]:
        longest_common: Callable[..., int] = self.library("rapidfuzz.distance").LCSseq.similarity
        return longest_common


class TokenF1(Overlap):
    """SQuAD's F1. Where a question has no answer, an empty answer is right."""

    name, when_both_empty = "token-f1", 1.0
    words = staticmethod(tokens.squad_words)

    def extreme(self, answers: Answers, best: bool) -> NDArray[Any]:
        # An empty answer can be right, so the worst is a word that no text has.
        worst = np.full(len(answers.labels), "\0", dtype=object)
        return super().extreme(answers, best) if best else worst
