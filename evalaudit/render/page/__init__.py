"""A report as one HTML page that needs no network."""

from evalaudit.render.html import as_html
from evalaudit.results.types import Result


def as_page(result: Result) -> str:
    head = '<!doctype html>\n<meta charset="utf-8">\n<title>evalaudit</title>'
    return f"{head}\n{as_html(result)}\n"
