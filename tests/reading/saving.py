"""The ways in which people save a file, and the ways in which a file gets damaged."""

import copy
import csv
import gzip
import json

import pandas as pd

from tests.reading.saved_formats import Lines

PIECES = [
    *(bytes([one]) for one in b",;\"'\n\r\t\0 %[]{}<>&-=#.0"),
    *(b"", b"\xff\xfe", b"\xed\xa0", b"nan", b"1e999", b"null", b"9" * 30, b"\\ud800"),
]
VALUES = [None, True, 0, -1, 2.5, 1e308, 10**400, float("nan"), float("inf"), "", "x", "\ud800"]
VALUES += [[], {}, [[]], [None], [{}], [1, "a"], {"": {}}, {"a": [1]}]
CELLS = ["", " ", "x", "nan", "inf", "-1", "0", "1e308", "9" * 30, "[]", "{}", "[[", "{'a': 1}"]


def _reordered(value, random):
    """With the keys of its objects shuffled, or sorted as `sort_keys` does."""
    if isinstance(value, list):
        return [_reordered(item, random) for item in value]
    if not isinstance(value, dict):
        return value
    keys = random.choice([sorted(value), random.sample(list(value), len(value))])
    return {key: _reordered(value[key], random) for key in keys}


def _text(content, random):
    if isinstance(content, str):
        return content
    if isinstance(content, pd.DataFrame):
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        return content.to_csv(index=False, sep=random.choice(",,;\t"), quoting=quoting)
    value = _reordered(content, random) if random.random() < 0.5 else content
    style = {"ensure_ascii": random.random() < 0.5}
    if isinstance(content, Lines):
        return "".join(f"{json.dumps(record, **style)}\n" for record in value)
    return json.dumps(value, indent=random.choice([None, 0, 2, "\t"]), **style)


def saved(name, content, random):
    """The file's name and bytes, as some editor, shell or library would leave them."""
    # A tool's folder and a config file are known by their names, and TOML is always UTF-8.
    is_fixed = "/" in name or name.endswith(".toml")
    if not isinstance(content, bytes):
        text = _text(content, random).replace("\n", random.choice(["\n", "\r\n"]))
        encodings = ["utf-8", "utf-8", "utf-8-sig"] + ["utf-16"] * (not is_fixed)
        content = text.encode(random.choice(encodings), "backslashreplace")
    if is_fixed or random.random() < 0.8:
        return name, content
    return f"{name}.gz", gzip.compress(content, mtime=0)


def _places(value):
    """Each list or object within the value, with each of its keys."""
    if isinstance(value, list | dict):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def with_a_wrong_field(content, random):
    """One field, or that field of every record, is removed or has a value of another type."""
    content = copy.deepcopy(content)
    if isinstance(content, pd.DataFrame):
        name = random.choice(list(content))
        if random.random() < 0.25:
            return content.drop(columns=name)
        content[name] = content[name].astype(object)
        rows = random.choice([slice(None), random.choice(list(content.index))])
        content.loc[rows, name] = random.choice(CELLS)
        return content
    places = list(_places(content))
    # Keys are drawn evenly, or else the few at the top would hardly ever be met.
    key = random.choice(list(dict.fromkeys(key for _, key in places)))
    holders = [holder for holder, own in places if own == key]
    is_removed, value = random.random() < 0.3, random.choice(VALUES)
    for holder in random.choice([holders, holders[:1], [random.choice(holders)]]):
        if is_removed:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(value)
    return content


def with_wrong_bytes(content, random):
    at, way = random.randint(0, len(content)), random.randrange(5)
    if way == 0:
        return content[:at]
    if way == 1:
        flipped = bytes(byte ^ 1 << random.randrange(8) for byte in content[at : at + 1])
        return content[:at] + flipped + content[at + 1 :]
    if way == 2:
        return content[:at] + random.choice(PIECES) + content[at + random.randrange(7) :]
    if way == 3:
        return content[:at] + random.randbytes(len(content[at : at + 4])) + content[at + 4 :]
    lines = content.splitlines(keepends=True) or [b""]
    line = random.randrange(len(lines))
    return b"".join([*lines[:line], lines[line] * random.choice([0, 2]), *lines[line + 1 :]])
