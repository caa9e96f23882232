"""Lets scripts/check-api hold `#[doc(hidden)]` items to a release, like all others.

cargo-semver-checks takes a newly hidden item for a removed one, and looks no further. This prints a
crate's rustdoc JSON with nothing hidden. That tool compares no types, so this also fails if a hidden
item's differ from the released ones.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HIDDEN = {"other": "#[doc(hidden)]"}
# The parts of an item that say how it may be used.
SIGNATURE = ("sig", "header", "generics", "type")


def members(kind: str, inner: Json) -> list[int]:
    if kind in ("module", "trait") or (kind == "impl" and inner["trait"] is None):
        return list(inner["items"])
    layout = inner.get("kind")
    [fields] = layout.values() if isinstance(layout, dict) else [[]]
    if isinstance(fields, dict):
        fields = fields["fields"]
    return [*fields, *inner.get("variants", []), *inner.get("impls", [])]


def comparable(value: Any) -> Any:
    """Without what may differ for one signature: ids, the spelling of paths, parameters' names."""
    if isinstance(value, list):
        return [comparable(each) for each in value]
    if not isinstance(value, dict):
        return value
    value = {key: each for key, each in value.items() if key != "id"}
    if "path" in value:
        value["path"] = value["path"].rpartition("::")[2]
    if "is_c_variadic" in value:
        value["inputs"] = [type_ for _, type_ in value["inputs"]]
    return {key: comparable(each) for key, each in value.items()}


def signatures(
    index: Json, id_: int | None, path: str = "", hidden: bool = False, alias: str | None = None
) -> Iterator[tuple[str, bool, Any]]:
    """Each public path from an item on, whether it is hidden, and its signature."""
    item = index.get(str(id_))
    if item is None or item["visibility"] not in ("public", "default"):
        return
    hidden = hidden or HIDDEN in item["attrs"]
    [(kind, inner)] = item["inner"].items()
    if kind == "use":
        yield from signatures(index, inner["id"], path, hidden, alias or inner["name"])
        return
    if name := alias or item["name"]:
        path = f"{path}::{name}"
        if kind == "struct_field":
            inner = {"type": inner}
        yield path, hidden, [kind, *(comparable(inner.get(part)) for part in SIGNATURE)]
    for member in members(kind, inner):
        yield from signatures(index, member, path, hidden)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path)
    parser.add_argument("current", type=Path)
    arguments = parser.parse_args()
    then, now = (json.loads(path.read_bytes()) for path in (arguments.released, arguments.current))

    released = {path: signature for path, _, signature in signatures(then["index"], then["root"])}
    changed = [
        f"{path} is hidden, but was released with another signature"
        for path, hidden, signature in signatures(now["index"], now["root"])
        if hidden and released.get(path, signature) != signature
    ]
    if changed:
        sys.exit("\n".join(changed))
    for item in now["index"].values():
        item["attrs"] = [attribute for attribute in item["attrs"] if attribute != HIDDEN]
    print(json.dumps(now))


if __name__ == "__main__":
    main()
