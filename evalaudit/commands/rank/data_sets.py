"""Loading what is to be ranked, which may be a table of methods on data sets."""

from dataclasses import replace

from evalaudit.call import Call
from evalaudit.reading.counts import CountTable
from evalaudit.reading.data_sets import implied_columns
from evalaudit.reading.loading import Loaded
from evalaudit.reading.selection import Needs


def load(call: Call) -> Loaded | CountTable:
    """The inputs, read again if their columns show them to be results on data sets."""
    loaded = call.load_or_count(Needs(judged=True))
    if isinstance(loaded, CountTable) or loaded.key or loaded.metadata or loaded.battles:
        return loaded
    found = [implied_columns(table, call.columns, len(loaded.tables)) for table in loaded.tables]
    if not found[0] or any(own != found[0] for own in found):
        return loaded
    call.columns = replace(call.columns, **found[0])
    return call.load(Needs(judged=True))
