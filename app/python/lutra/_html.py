"""Tables for notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any


def text_of(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {text_of(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    return str(value)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], caption: str = "") -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return "".join(f'<{tag} style="text-align: left">{escape(text_of(cell))}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption><tr>{line('th', header)}</tr>{body}</table>"


def records(rows: Sequence[Mapping[str, Any]], caption: str = "") -> str:
    """A row for each, without the columns that hold further tables."""
    keys = list(dict.fromkeys(key for row in rows for key, value in row.items() if not is_records(value)))
    return table(keys, ([row.get(key) for key in keys] for row in rows), caption)


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, Mapping) for each in value)
