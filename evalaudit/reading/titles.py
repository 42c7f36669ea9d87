"""A column's name taken apart: the words that give it a part, and the words that are left."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Side = Literal["truth", "prediction", "probability"]


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Only the truth goes by these.
_EXPECTED = word_set("expected gold golden gt groundtruth truth ideal correct")
_TRUE = _EXPECTED | word_set(
    "true actual actuals real observed obs observation measured experimental reference ref target "
    "targets annotated solution aktual asli verdadero reel 真实 实际 正解 실제"
)
_PREDICTED = word_set(
    "pred preds predict predicts predicted prediction predictions hat forecast forecasts "
    "forecasted estimated estimate fitted guess guessed inferred hyp hypothesis detected "
    "recognized recognised classified oof prediksi prediccion predicción predicho predito "
    "previsto previsao vorhersage 预测 予測 예측"
)
# These make a prediction only of a column that holds the truth's values.
_PRODUCED = word_set(
    "model llm ai system assistant agent output response completion generated generation extracted "
    "parsed chosen selected final given got returned assigned calculated calc computed decision"
)
_MAYBE_TRUE = word_set(
    "label labels answer y human manual official transcript transcription original exp expt test "
    "val key"
)
_PROBABLE = word_set("prob probs proba probas probability probabilities")
_NOUNS = word_set(
    "label labels class classes value values y answer answers ans result results category choice "
    "option letter text name id idx index ground the of is"
)
# A column under one of these says something about an answer, and is not the answer.
_ABOUT_AN_ANSWER = word_set(
    "error errors err diff difference delta residual residuals abs std sd stdev var variance "
    "uncertainty lower upper low high lo hi ci min max interval confidence conf logit logits "
    "logprob entropy reason reasoning rationale explanation match matches lag rank date timestamp "
    "changed flipped agrees"
)
_AMOUNTS = word_set(
    "time latency ms seconds tokens token len length words chars count num cost size"
)
_FORMS = word_set(
    "raw clean cleaned norm normalized normalised parsed extracted rounded scaled log encoded "
    "decoded mapped str int binary score top cumulative cum"
)
_PEOPLE = word_set("annotator rater worker coder reviewer labeler labeller")
_JOINED = re.compile(
    r"^(y)(true|pred|hat|test|proba?)$|^(true|pred(?:icted)?|gold|actual)(label|class|value)s?$"
)
_PARTS = re.compile(r"真实|实际|正解|预测|予測|예측|실제|\d+|[^\W\d_]+")
# What a heading says of its cells' spelling, as in `Correct? (Y/N)`.
_LEGEND = re.compile(r"(?i)[ _(\[]+(y(es)?[/_]no?|t(rue)?[/_]f(alse)?)[)\]?]*$")
_MIXED_CASE = re.compile(r"m?IoU|chrF|nDCG")
_SYSTEMS = re.compile(
    r"\b((chat)?gpt|claude|sonnet|opus|haiku|gemini|gemma|(code|tiny)?llama|mi[sx]tral|qwen|"
    r"deepseek|phi \d|grok|o [134]|\w*berta?|t 5|bart|whisper|xgb|xg ?boost|lgbm?|light ?gbm|"
    r"(cat|ada) ?boost|gbm|rf|forest|tree|boosting|bayes|sv[mrc]|knn|lr|log ?reg|logistic|"
    r"regression|ridge|lasso|mlp|[acdgr]?nn|(bi)?lstm|gru|transformer|s?arimax?|prophet|"
    r"(res|dense|efficient|mobile|u) ?net|vgg|vit|yolo|ensemble|stacking|vader|text ?blob|"
    r"baseline|base|ft|(fine ?)?tuned|sft|dpo|lora|ours|s?naive|vanilla|rag|cot|(zero|few) ?shot|"
    r"candidate|open ?ai|anthropic|ollama|groq|azure|bedrock|"
    r"before|after|old|new|v \d+|(model|system|method|prompt) \w+)\b"
)


class Title(NamedTuple):
    """`stem` is what the name says besides its `side`: `failure` in `predicted_failure`.

    A side `is_firm` where the words alone show it, and is otherwise only a hint.
    """

    side: Side | None
    is_firm: bool
    stem: tuple[str, ...]

    def is_firmly(self, side: str) -> bool:
        return self.is_firm and self.side == side

    @property
    def is_about_an_answer(self) -> bool:
        return not _ABOUT_AN_ANSWER.isdisjoint(self.stem)

    @property
    def is_amount(self) -> bool:
        return not _AMOUNTS.isdisjoint(self.stem)


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, however they are joined: `LSTMPred2` has three."""
    name = _MIXED_CASE.sub(lambda found: f" {found[0].lower()} ", _LEGEND.sub("", name) or name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).lower()
    found: list[str] = []
    for word in _PARTS.findall(spaced):
        match = _JOINED.match(word)
        found += filter(None, match.groups()) if match else [word]
    return tuple(found)


def is_expected(name: str) -> bool:
    return not _EXPECTED.isdisjoint(parts(name)) and title(name).side == "truth"


def names_a_system(name: str) -> bool:
    """Whether these are words for a model or one of its versions, such as `XGBoost` or `v2`."""
    return bool(system_in(name))


def system_in(name: str) -> str:
    """The first words of a name that are a model's, or nothing."""
    found = _SYSTEMS.search(" ".join(parts(name)))
    return found[0] if found else ""


@lru_cache(maxsize=4096)
def title(name: str) -> Title:
    words = parts(name)
    own = set(words)

    def of(side: Side | None, is_firm: bool, marks: frozenset[str]) -> Title:
        return Title(side, is_firm, tuple(w for w in words if w not in marks and w not in _NOUNS))

    if own & _PROBABLE or words == ("p",):
        return of("probability", True, _PROBABLE | _PREDICTED | {"p"})
    # `correct_answer` is the truth, and `answer_correct` is a grade.
    if "correct" in own and (words[-1] == "correct" or not own & _NOUNS):
        return of(None, False, frozenset())
    if own & _PREDICTED:
        return of("prediction", True, _PREDICTED)
    if own & _TRUE:
        return of("truth", True, _TRUE | {"output", "response", "test"})
    if names_a_system(name) and own & (_NOUNS | _PRODUCED) - {"model", "id", "name", "index"}:
        return of("prediction", False, _PRODUCED - {"model"})
    if own & _PRODUCED:
        return of("prediction", False, _PRODUCED)
    if own & _MAYBE_TRUE:
        return of("truth", own in ({"y", "test"}, {"y", "val"}), _MAYBE_TRUE)
    return of(None, False, frozenset())


def shared_ends(names: list[str]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The words with which all the names begin or end, and each name's own words."""
    own, shared = list(map(parts, names)), list[str]()
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while all(len(words) > 1 and words[end] == own[0][end] for words in own):
            shared.append(own[0][end])
            own = [words[rest] for words in own]
    return tuple(word for word in parts(names[0]) if word in shared), own


def is_a_form(stem: tuple[str, ...]) -> bool:
    """Whether these words tell forms of one answer apart, as `raw` and `clean` do."""
    # The `log` of `log_reg` is part of a model's name.
    return not _FORMS.isdisjoint(_SYSTEMS.sub(_unless_generic, " ".join(stem)).split())


def _unless_generic(system: re.Match[str]) -> str:
    """In `model_raw`, the second word may be anything, and so is kept."""
    return system[0] if system[0].startswith(("model ", "system ", "method ", "prompt ")) else ""


def names_a_person(name: str) -> bool:
    return not _PEOPLE.isdisjoint(parts(name))
