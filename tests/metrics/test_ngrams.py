"""chrF's counts for each segment, against sacrebleu's own."""

from itertools import zip_longest
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF

from evalaudit.metrics import ngrams
from evalaudit.metrics.base import Answers, Task
from evalaudit.metrics.text import ChrF

TEXTS = st.text("aaab \n\0\u00a0\u732b\U0001f600", max_size=25)
SEGMENTS = st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1)


@given(SEGMENTS, st.sampled_from([1, 60, ngrams.CHARACTERS_AT_ONCE]))
def test_chrf_counts_what_sacrebleu_counts(segments, at_once):
    outputs, references = zip(*segments, strict=True)
    truth = np.fromiter(map(tuple, references), object)
    with mock.patch.object(ngrams, "CHARACTERS_AT_ONCE", at_once):
        found = ChrF(Task()).extract(Answers(np.array(outputs, object), truth))
    expected = CHRF()._extract_corpus_statistics(outputs, list(zip_longest(*references)))
    assert found.tolist() == expected
