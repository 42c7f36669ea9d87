"""However a table was saved, it gives the clean file's result or a message that names the cause."""

import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evalaudit
from evalaudit import InputError, limits
from evalaudit.io import source
from tests.helpers import TOOLS, codes, frame

CLEAN = """id,label,prediction,score
q1,café,café,0.85
q2,tea,café,0.5
q3,tea,tea,0.25
q4,café,tea,1
"""
HEAD, *ROWS = CLEAN.splitlines()
SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom and quotes": "\ufeff"
    + "\n".join('"' + line.replace(",", '","') + '"' for line in [HEAD, *ROWS]),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big end": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "title": "Results, final\n\nmodel,bert\n" + CLEAN,
    "quoted title": '"Results\nof the run",,,\n,,,\n' + CLEAN,
    "empty rows": "\n".join([HEAD, "", ROWS[0], ",,,", "  ", *ROWS[1:], ",,,", ""]),
    "fence": f"```csv\n{CLEAN}```\n",
    "spaces": CLEAN.replace(",", ", ").replace("café", '"café"'),
    "header case": CLEAN.replace(HEAD, "ID ,True Label,Y-Pred,Score"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "percent": CLEAN.replace("0.85", "85%")
    .replace("0.5", "50 %")
    .replace("0.25", "25%")
    .replace(",1\n", ",100%\n"),
    "exponent": CLEAN.replace("0.85", "8.5E-01"),
    "decomposed accent": CLEAN.replace("café,0.85", "cafe\u0301,0.85"),
    "case and period": CLEAN.replace("tea,tea", "tea, Tea."),
    "cell over lines": "\n".join([f"{HEAD},note", *(f'{row},"a, ""b""\nc"' for row in ROWS)]),
    "inch marks": "\n".join([f"{HEAD},note", *(f'{row},a 5" disk' for row in ROWS)]),
    "unquoted tabs": "\n".join([f"{HEAD},note", *(f'{row},"so it goes' for row in ROWS)]).replace(
        ",", "\t"
    ),
    "totals": CLEAN + "Total,,,2.6\n",
    "repeated header": "\n".join([HEAD, *ROWS[:2], HEAD, *ROWS[2:]]),
}


def scores(given, **options):
    models = evalaudit.summarize(given, metric=["accuracy", "mean"], **options).models
    return [(model.n, round(model.estimate, 12)) for model in models]


@pytest.mark.parametrize("way", SAVED)
def test_same_result_as_the_clean_file(write, way):
    content = SAVED[way] if isinstance(SAVED[way], bytes) else SAVED[way].encode()
    assert scores(write("a.csv", content)) == [(4, 0.5), (4, 0.65)]


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.parquet", lambda table, path: table.to_parquet(path)),
        ("a.xlsx", lambda table, path: table.to_excel(path, index=False, startrow=2)),
        ("a.jsonl", lambda table, path: table.to_json(path, orient="records", lines=True)),
        ("a.jsonl.gz", lambda table, path: table.to_json(path, orient="records", lines=True)),
        ("a.json", lambda table, path: table.to_json(path, orient="records", indent=2)),
        ("a.json", lambda table, path: table.to_json(path)),
    ],
)
def test_other_formats(write, name, save, copies):
    table = pd.concat([pd.read_csv(write("clean.csv", CLEAN))] * copies, ignore_index=True).assign(
        id=range(4 * copies)
    )
    save(table, name)
    assert (
        scores(name)
        == scores(table)
        == scores(pa.table(table))
        == [(4 * copies, 0.5), (4 * copies, 0.65)]
    )


@pytest.mark.parametrize("rows", [4, 1000])
@pytest.mark.parametrize("last", [False, "0", 0])
def test_nested_fields_and_mixed_types(write, rows, last):
    records = [
        {"id": k, "result": {"ok": True}, "meta": {"topic": "xy"[k % 2]}} for k in range(rows)
    ]
    records[-1]["result"]["ok"] = last
    result = evalaudit.summarize(
        write("a.jsonl", "\n".join(map(json.dumps, records))), score="result.ok", by="topic"
    )
    assert [group.models[0].estimate for group in result.groups] == [1, 1 - 2 / rows]


def test_sheets(write):
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"notes": ["read me"]}).to_excel(book, sheet_name="about")
        frame(correct=[1, 0]).to_excel(book, sheet_name="old")
        frame(correct=[1, 1]).to_excel(book, sheet_name="new")
    with pytest.raises(InputError, match=r"'old', 'new'. Pick one with sheet="):
        evalaudit.summarize("a.xlsx")
    assert evalaudit.summarize("a.xlsx", sheet="new").models[0].estimate == 1


def with_sheets(**sheets):
    with pd.ExcelWriter("a.xlsx") as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
    return "a.xlsx"


@pytest.mark.parametrize("more", [{}, {"id": range(4)}])
def test_a_wide_sheet_of_notes_is_passed_over(write, more):
    answers = pd.DataFrame({"label": [0, 1, 0, 1], "prediction": [0, 1, 1, 1], **more})
    notes = pd.DataFrame({"who": ["a", "b"], "when": ["x", "y"], "what": ["p", "q"]})
    assert evalaudit.summarize(with_sheets(notes=notes, answers=answers)).models[0].estimate == 0.75


def test_a_wider_sheet_of_data_does_not_displace_a_narrow_one(write):
    narrow = pd.DataFrame({"label": [0, 1, 0, 1], "prediction": [0, 1, 1, 1]})
    wide = pd.DataFrame({"id": range(4), "topic": "x", "correct": 1})
    with pytest.raises(InputError, match=r"'narrow', 'wide'. Pick one with sheet="):
        evalaudit.summarize(with_sheets(narrow=narrow, wide=wide))


def test_a_code_page_shows_only_late_in_a_long_file(write):
    rows = "".join(f"q{k},tea,tea\n" for k in range(100_000))
    path = write("a.csv", f"id,label,prediction\n{rows}last,café,café\n".encode("cp1252"))
    assert [group.value for group in evalaudit.summarize(path, by="label").groups] == [
        "café",
        "tea",
    ]


def test_words_for_right_and_wrong(write):
    words = ["TRUE", "yes", "pass", "Correct", "1.0", "False", "no", "FAIL"]
    assert evalaudit.summarize(write("a.csv", frame(correct=words))).models[0].estimate == 5 / 8


@pytest.mark.parametrize(
    "cells", [("1,234.5", "10.5"), ("1.234,5", "10,5"), ("1\u00a0234,5", "10,5")]
)
def test_thousands(write, cells):
    assert evalaudit.summarize(write("a.csv", frame(score=cells))).models[0].estimate == 622.5


def test_summary_rows_go_but_rows_that_only_sound_like_them_stay(write):
    result = evalaudit.summarize(
        write("a.csv", "run,score / Run 0,80 / Run 1,90 / Mean,85 / Maximum,90 / ,")
    )
    assert (result.models[0].runs, "rows-skipped" in codes(result)) == (2, True)
    assert (
        evalaudit.summarize(write("b.csv", "id,correct / sort,1 / zip,0 / max,1 / sum,1"))
        .models[0]
        .n
        == 4
    )
    assert (
        evalaudit.summarize(write("c.csv", "label,pred / good,good / poor,good / average,average"))
        .models[0]
        .n
        == 3
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv is empty"),
        ("id,correct", "has no rows"),
        ("id,correct / a,1 /  / b,maybe", "line 4: 'maybe' in column 'correct' is not a number"),
        ('id,note,score / a,"x\ny",1.5 / b,z,ten', "line 4: 'ten'"),
        ('id,score / a,"1,234" / b,"2,500"', "line 2.*decimal or a thousands comma"),
        ("id;score / a;0,5 / b;0.25", "line 2.*decimal comma, and other cells a point"),
        ("id,score / a,85% / b,90", "line 3.*no % sign"),
        ("id,score / a,1e200 / b,2", "line 2.*over the limit"),
        ("id,label,pred / a,x,x / b,x", "line 3: this row has 2 cells"),
        ("id,label,pred / a,x,x / b,x,y,z", "line 3: this row has 4 cells"),
        ('id,label,pred / a,x,"x / b,y,y / c,y,y', "line 2: a quote opens"),
        ('id,label,pred / a,x,"x / b,y,y / c,y,"y / d,x,x', "line 2: a quote opens"),
        ("id,correct / a,1 / ,0", "line 3: the id"),
        ("id,label,pred / a,x,x / b,,x", "line 3: the label"),
        ("correct / 1 /  / 0", "line 3.*blank"),
        ("id,pred,pred,label / a,x,y,x", "(?s)prediction could be any of.*rename one"),
        ("a,b / 1,2", "its columns are 'a', 'b'"),
        (CLEAN.encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged gzip"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"PK\3\4 and no more", "damaged"),
        ('{"id": 1, "correct": 1} / {"id": 2, "corr', "line 2: this is not valid JSON"),
    ],
)
def test_bad_files_name_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(write("a.csv", content))


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("ROWS", CLEAN),
        ("COLUMNS", CLEAN),
        ("FILE_BYTES", CLEAN),
        ("ROW_BYTES", SAVED["inch marks"]),
        ("UNPACKED_BYTES", SAVED["gzip"]),
        ("MODELS", "model,correct / a,1 / b,1 / c,0"),
    ],
)
def test_limits(write, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=2))
    with pytest.raises(InputError, match="over the limit of 2 "):
        evalaudit.summarize(write("a.csv", content))


def as_lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def workbook(table):
    content = io.BytesIO()
    table.to_excel(content, index=False)
    return content.getvalue()


SEEDS = {
    "a.csv": CLEAN.encode(),
    "b.csv": b"model,seed,id,speaker,correct\n"
    + b"".join(
        b"%c,%d,%d,s%d,%d\n" % (m, s, k, k, k % 2) for m in b"ab" for s in (1, 2) for k in range(3)
    ),
    "a.tsv": SAVED["utf-16"],
    "a.jsonl": as_lines(
        {"id": 1, "label": "a", "pred": "a", "x": {"y": [1]}}, {"id": 2, "label": "b", "pred": "a"}
    ),
    "a.run": b"1 Q0 a 1 2.0 s\n1 Q0 b 2 1.0 s\n",
    "a.parquet": frame(correct=[1, 0]).to_parquet(),
    "a.eval": (TOOLS / "inspect/errored.eval").read_bytes(),
    "a.xlsx": workbook(frame(correct=[1, 0])),
    "log.json": as_lines(
        {
            "status": "success",
            "eval": {
                "task": "t",
                "model": "m",
                "config": {"epochs": 1},
                "dataset": {"sample_ids": [1]},
            },
            "samples": [{"id": 1, "epoch": 1, "scores": {"m": {"value": "C"}}}],
        }
    ),
    "foo.json": as_lines(
        {
            "results": {
                "results": [
                    {
                        "promptIdx": 0,
                        "testIdx": 0,
                        "success": True,
                        "provider": {"id": "p"},
                        "prompt": {"label": "x"},
                    }
                ]
            }
        }
    ),
    "samples_t_2027-01-01T00.jsonl": as_lines(
        *(
            {"doc_id": k, "doc": {"q": 1}, "filtered_resps": [], "filter": "none", "acc": k}
            for k in (0, 1)
        )
    ),
}
PIECES = [
    b"",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff\xfe",
    b"\xed\xa0",
    b"%",
    b"nan",
    b"1e999",
    b"[",
    b"}",
    b"null",
    b"-",
    b"9" * 30,
    b"id",
    b"Total",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES) | st.binary(max_size=4)),
    max_size=4,
)


@pytest.mark.parametrize("name", SEEDS)
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS, noise=st.none() | st.binary(max_size=60))
def test_any_bytes_give_a_result_or_an_input_error(write, name, edits, noise):
    content = SEEDS[name] if noise is None or edits else noise
    for share, removed, added in edits:
        at = int(share * len(content))
        content = content[:at] + added + content[at + removed :]
    options = {"answers": write("qrels", "1 0 a 1")} if name == "a.run" else {}
    try:
        result = evalaudit.summarize(write(name, content), **options)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["models"]


@pytest.mark.parametrize("block", range(1, 12))
def test_a_stray_quote_is_caught_wherever_a_block_ends(write, monkeypatch, block):
    monkeypatch.setattr(source, "BLOCK", block)
    with pytest.raises(InputError, match="line 2: a quote opens"):
        evalaudit.summarize(write("a.csv", 'id,label,pred / a,x,"x / b,y,y / c,y,"y / d,x,x'))
    assert scores(write("b.csv", SAVED["cell over lines"])) == [(4, 0.5), (4, 0.65)]


def test_any_pandas_column_can_group():
    table = frame(
        correct=pd.array([True, None], "boolean"),
        size=pd.cut([1, 9], [0, 5, 10]),
        mixed=[1, "a"],
        month=pd.period_range("2026-01", periods=2, freq="M"),
    )
    for by, names in (
        ("size", ["(0, 5]", "(5, 10]"]),
        ("mixed", ["1", "a"]),
        ("month", ["2026-01", "2026-02"]),
    ):
        groups = evalaudit.summarize(table, by=by, missing="wrong").groups
        assert [(g.value, g.models[0].estimate) for g in groups] == list(
            zip(names, [1, 0], strict=True)
        )
