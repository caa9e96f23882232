"""The keyword arguments. They are the command's flags, which `docs/cli.md` explains.

`None` stands for an option's default.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | os.PathLike[str]
Words: TypeAlias = str | Iterable[str]
"""One string is split at its commas and semicolons."""


class ReadOptions(TypedDict, total=False):
    """How a file is read, and what that may cost."""

    member: str | None
    root: Path | None
    draw_everything: bool | None
    max_bytes: int | None
    max_unpacked_bytes: int | None
    max_triangles: int | None
    max_points: int | None
    max_nesting: int | None
    max_texture_pixels: int | None
    max_step_seconds: int | None
    max_step_memory_bytes: int | None


class ViewOptions(ReadOptions, total=False):
    """How a shape is looked at."""

    up: str | None
    views: int | None
    clay: bool | None


class LabelOptions(ViewOptions, total=False):
    """What is asked of it, but for `labels`."""

    label_set: Path | None
    add_labels: Words | None
    language: str | None
    template: Words | None
    lookup: bool | None
    select: bool | None
    refine: bool | None
    second_look: bool | None


class Options(LabelOptions, total=False):
    """All options of `Classifier.classify`."""

    no_examples: bool | None
    top: int | None


def with_lists(options: Mapping[str, object], labels: Words | None) -> dict[str, Any]:
    """The options with their words as lists, which is how the native part takes them."""
    listed: dict[str, Any] = {**options, "labels": labels}
    for name in ("labels", "add_labels", "template"):
        words = listed.get(name)
        if isinstance(words, str):
            listed[name] = [words] if name == "template" else _native.split_labels(words)
        elif isinstance(words, Iterable) and not isinstance(words, bytes):
            listed[name] = list(words)
    return listed
