"""Unsigned claims of generation, found by the rules in `rules/claims.json`."""

import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PIL import ExifTags, Image, PngImagePlugin

from ..decode import FORMATS
from ..rules import load_rules

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


@dataclass(frozen=True)
class Claim:
    tool: str | None
    prompt: str | None
    settings: str | None


def find_claim(fields: Mapping[str, str]) -> Claim | None:
    for rule in load_rules("claims")["rules"]:
        if all(re.search(test["pattern"], fields.get(test["field"], "")) for test in rule["when"]):
            return Claim(rule["tool"], extract(rule.get("prompt"), fields), extract(rule.get("settings"), fields))
    return None


def extract(rule: Mapping[str, Any] | None, fields: Mapping[str, str]) -> str | None:
    """The first group of the rule's pattern in the rule's field."""
    if not (rule and (found := re.search(rule["pattern"], fields.get(rule["field"], "")))):
        return None
    text = found[1]
    if rule.get("json"):
        with suppress(ValueError):
            text = json.loads(f'"{text}"')
    return text[: load_rules("claims")["longest_text"]].strip() or None


def metadata_fields(data: bytes) -> dict[str, str]:
    """PNG text by its keyword, some EXIF tags by name, and the XMP packet as `xmp`."""
    fields: dict[str, str] = {}
    with suppress(OSError, ValueError, SyntaxError, EOFError):  # damaged metadata claims nothing
        if data.startswith(PNG_SIGNATURE):
            info, exif = _png_metadata(data), Image.Exif()
            exif.load(info.get("exif", b""))
        else:
            image = Image.open(io.BytesIO(data), formats=FORMATS)
            info, exif = image.info, image.getexif()
        fields |= {str(key): _text(value) for key, value in info.items() if isinstance(value, str) or key == "xmp"}
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        for name, number in load_rules("claims")["exif_fields"].items():
            if number in tags:
                fields[name] = _user_comment(tags[number]) if name == "UserComment" else _text(tags[number])
    return fields


def _png_metadata(data: bytes) -> dict[Any, Any]:
    """Text may follow the pixels, and `Image.open` would decode them all to reach it."""
    file = io.BytesIO(data)
    chunks, position = PngImagePlugin.PngStream(file), len(PNG_SIGNATURE)
    while position + 12 < len(data):
        file.seek(position)
        kind, start, length = chunks.read()
        if kind == b"IEND":
            break
        if kind in (b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
            chunks.call(kind, start, length)
        position = start + length + 4
    return chunks.im_info


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _user_comment(value: object) -> str:
    """EXIF puts eight bytes that name the encoding first. Generators write UTF-16 big-endian."""
    if not isinstance(value, bytes):
        return str(value)
    return value[8:].decode("utf-16-be" if value.startswith(b"UNICODE") else "utf-8", "replace")
