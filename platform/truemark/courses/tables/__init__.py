"""Tables of people as LMSs and spreadsheets save them. Nothing here needs Django."""

from truemark.courses.tables.columns import Header, find_header, identifier
from truemark.courses.tables.reading import read_table
from truemark.courses.tables.table import MAX_BYTES, Table, TableError, TextLayout

__all__ = [
    "MAX_BYTES",
    "Header",
    "Table",
    "TableError",
    "TextLayout",
    "find_header",
    "identifier",
    "read_table",
]
