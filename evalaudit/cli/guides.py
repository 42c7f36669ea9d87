"""What each command's help opens with: its question, examples, input and main options."""

from typing import NamedTuple

from evalaudit.settings.base import CHECK, CLUSTER, COMPARE, POWER, RANK, SUMMARIZE, SWEEP, TO_LABEL


class Guide(NamedTuple):
    """`examples` gives, for each question, the arguments that answer it."""

    question: str
    files: str
    examples: dict[str, str]
    about_files: str
    main_options: tuple[str, ...]


_FILES = (
    "A file has a row for each example, with a label and a prediction, or with a grade. It can be "
    "CSV, JSON, Parquet, Excel or an evaluation tool's log. Write NAME=FILE to name a model, or - "
    "for standard input."
)
_COUNTS = f"{_FILES} A count of right answers, such as 91/100, works too."
_MODELS = f"Give a file for each model, or one file with a column named model. {_COUNTS}"

GUIDES = {
    SUMMARIZE: Guide(
        "How good is each model, and how sure is that score?",
        "FILE...",
        {
            "What does this model score, and within what interval?": "new.csv",
            "How does it do on each subject?": "new.csv --by subject",
            "Which classes does it get wrong?": "new.csv --metric macro-f1 --per-class",
            "Is it surely over 80%? If not, fail this CI job.": "new.csv --gate-at 80%",
        },
        _COUNTS,
        ("metric", "by", "per_class", "gate_at", "allow_inconclusive", "output"),
    ),
    COMPARE: Guide(
        "Is one model really better than another?",
        "BASELINE CANDIDATE...",
        {
            "Is the new model better than the old one?": "old.csv new.csv",
            "Which examples changed, and in which subjects?": (
                "old.csv new.csv --by subject --output report.html"
            ),
            "Did anything get worse? If so, fail this CI job.": (
                "old.csv new.csv --gate no-regression"
            ),
            "Is any loss surely under one point? If not, fail this CI job.": (
                "old.csv new.csv --gate no-worse --margin 1%"
            ),
        },
        _MODELS,
        ("metric", "by", "per_class", "gate", "margin", "baseline", "output", "flips"),
    ),
    RANK: Guide(
        "Which of many models is really first?",
        "FILE...",
        {
            "What ranks could each model truly have?": "a.csv b.csv c.csv",
            "Who leads over several benchmarks?": "results.csv --by benchmark",
            "Who leads on votes between pairs of models?": "battles.csv",
            "Do the scores in a paper's table differ?": "a=91/100 b=88/100 c=70/100",
        },
        f"{_MODELS} So do votes, in the columns model_a, model_b and winner.",
        ("metric", "by", "model", "output"),
    ),
    POWER: Guide(
        "How many examples do I need, and what can mine detect?",
        "[FILE...]",
        {
            "How many examples show a gain of 3 points from 80%?": "--accuracy 80% --delta 3%",
            "What is the smallest gain that 500 examples show?": "--accuracy 80% --n 500",
            "How many measure one accuracy to within a point?": "--accuracy 90% --half-width 1%",
            "How many like mine show that any loss is under a point?": (
                "old.csv new.csv --margin 1%"
            ),
        },
        "Describe the test set in numbers, or give the files of a small trial run, as you would to "
        "compare. The options about columns, missing data and reading apply only to files.",
        ("delta", "n", "half_width", "margin", "power", "accuracy"),
    ),
    CLUSTER: Guide(
        "How much wider is the interval if examples are related?",
        "FILE...",
        {
            "How many independent examples are these speakers worth?": "new.csv --cluster speaker",
            "Does the gain hold, given that a speaker's examples are alike?": (
                "old.csv new.csv --cluster speaker"
            ),
        },
        _FILES,
        ("cluster", "time", "metric", "margin", "baseline", "output"),
    ),
    SWEEP: Guide(
        "How much of a search's best score is luck?",
        "FILE...",
        {
            "What should I expect of the winning configuration on new data?": "runs/",
            "Which configurations really beat the default one?": "runs/ --baseline default",
            "Does the winner hold up on fresh data?": "runs/ --holdout fresh.csv",
        },
        "Give a file for each configuration, a folder of them, or one file with a column named "
        f"config. {_FILES} Optuna's table of trials and scikit-learn's cv_results_ work too.",
        ("metric", "baseline", "holdout", "correction", "model", "n", "output"),
    ),
    CHECK: Guide(
        "Is my test set a fair one?",
        "FILE...",
        {
            "Does it have duplicates, or a score that drifts?": "test.csv",
            "Did it leak into training? On any problem, fail this CI job.": (
                "test.csv --train train.csv --strict"
            ),
            "Are its questions in the pretraining text?": (
                "test.csv --corpus corpus.jsonl --text question"
            ),
            "Is it like the data that the model sees in use?": "test.csv --target live.csv",
        },
        "The file is the test set, with a row for each example. If it has predictions or grades, "
        "the report also says what each fault does to the score.",
        ("train", "corpus", "text", "target", "by", "time", "strict", "output"),
    ),
    TO_LABEL: Guide(
        "Which answers should people grade, to correct a judge?",
        "FILE...",
        {
            "Which answers to 100 examples should people grade?": (
                "old.csv new.csv --n 100 --output todo.csv"
            ),
            "Which should they grade, seeing only these two columns?": (
                "new.csv --show question --show response --output todo.csv"
            ),
        },
        "A file has a row for each example, with the text of the model's answer. People fill in "
        "the sheet's column named human. Then give the sheet to summarize, compare or rank, as in "
        "--metadata todo.csv.",
        ("n", "output", "show", "seed"),
    ),
}
