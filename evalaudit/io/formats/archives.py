"""Zip archives: a tool's log, or a workbook."""

import zipfile

from evalaudit.errors import InputError
from evalaudit.io.selection import Selection
from evalaudit.io.source import Source
from evalaudit.io.table import Table
from evalaudit.io.tools import registry


def read_zip(source: Source, selection: Selection) -> Table:
    with source.open() as stream:
        try:
            members = zipfile.ZipFile(stream).namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(
                f"{source.name} is a damaged zip archive ({error}). Copy it again."
            ) from None
    for tool in registry.suggested_by(members):
        if table := tool.read_archive(source, members, selection):
            return table
    from evalaudit.io.formats.workbook import read_workbook

    return read_workbook(source, selection)
