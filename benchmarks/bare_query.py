"""The fastest thing that a user could write: `python benchmarks/bare_query.py FIRST SECOND`.

It stands apart from the other peers so that it imports nothing but DuckDB.
"""

import sys

import duckdb

QUERY = """
SELECT count(*), count_if(a.prediction = a.label), count_if(b.prediction = b.label)
FROM read_csv('{}') AS a JOIN read_csv('{}') AS b USING (id)
"""

print(duckdb.sql(QUERY.format(*sys.argv[1:])).fetchall())
