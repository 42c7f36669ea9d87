"""A folder of JUnit reports that make one run, as Surefire and Gradle write one for each class."""

from __future__ import annotations

import re

from evalaudit.errors import first_few
from evalaudit.io.formats.junit import read_reports
from evalaudit.io.formats.registry import LESSER_SUFFIXES, data_suffixes
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools.tool import Folder, Tool

_OPENING_SIZE = 1 << 16


class JUnitFolder(Tool):
    def read_folder(self, folder: Folder, selection: Selection) -> Table | None:
        suffixes = [Source(file.name).suffix for file in folder.files]
        if data_suffixes().intersection(suffixes).difference(LESSER_SUFFIXES):
            return None
        reports, others = [], []
        for file, suffix in zip(folder.files, suffixes, strict=True):
            source = folder.open(file).unpacked().as_utf8() if suffix == ".xml" else None
            # A report that was left empty is still one, and its tests must not vanish.
            if source and re.search(rb"<testsuites?[\s>/]|\A\s*\Z", source.head(_OPENING_SIZE)):
                reports.append(source)
            else:
                others.append(file.relative_to(folder.path).as_posix())
        if not reports:
            return None
        table = read_reports(folder.path, reports, selection)
        if others:
            table.remarks.append(f"{folder.path}: not read as data: {first_few(others)}")
        return table
