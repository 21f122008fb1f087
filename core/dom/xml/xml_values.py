"""How the XML format spells a value of each type, in both directions."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from .. import types
from ..types import Kind
from . import xml_text

_PHYSICS_PATHS = (
    "Density", "Friction", "Elasticity", "FrictionWeight", "ElasticityWeight", "AcousticAbsorption"
)  # fmt: skip
_FONT_STYLES = ("Normal", "Italic")
_U64 = (1 << 64) - 1


def decode(kind: Kind, element: Element) -> Any:
    """A value as saved: a Ref is a referent, and a shared string is a key."""
    return _CODECS.get(kind, _NUMBERS).decode(kind, element)


def encode(kind: Kind, value: Any) -> str:
    """What goes between the property's tags."""
    return _CODECS.get(kind, _NUMBERS).encode(kind, value)


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        # The C runtimes that Studio has been built with spell these in their own ways.
        if "#INF" in text:
            return -math.inf if "-" in text else math.inf
        if any(word in text.upper() for word in ("NAN", "#IND")):
            return math.nan
        raise ValueError(f"{text.strip()[:40]!r} is not a number") from None


def _bool(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "false"):
        raise ValueError(f"{word[:40]!r} is neither true nor false")
    return word == "true"


def _number(code: str, text: str) -> float:
    if code in "fd":
        return _float(text)
    return _bool(text) if code == "?" else int(text)


def _spelled(code: str, number: float) -> str:
    if code in "fd":
        text = f"{number:.9g}" if code == "f" else f"{number:.17g}"
        return text if math.isfinite(number) else text.upper()
    return str(number).lower()


def _child(element: Element, path: str) -> str:
    text = element.findtext(path)
    if text is None:
        raise ValueError(f"it has no <{path}>")
    return text


def _tagged(paths: Iterable[str], texts: Iterable[str]) -> str:
    """``<X>1</X>`` for each path, with paths such as ``min/X`` gathered under one parent."""
    groups: dict[str, str] = {}
    for path, text in zip(paths, texts, strict=False):
        group, _, tag = path.rpartition("/")
        groups[group] = f"{groups.get(group, '')}<{tag}>{text}</{tag}>"
    return "".join(f"<{tag}>{inner}</{tag}>" if tag else inner for tag, inner in groups.items())


def _read_numbers(kind: Kind, element: Element) -> Any:
    if kind.paths:
        texts = [_child(element, path) for path in kind.paths.split()]
    else:
        texts = (element.text or "").split()
    if len(texts) != len(kind.numbers):
        raise ValueError(f"it has {len(texts)} values, not {len(kind.numbers)}")
    numbers = tuple(map(_number, kind.numbers, texts))
    return numbers if len(numbers) > 1 else numbers[0]


def _write_numbers(kind: Kind, value: Any) -> str:
    texts = map(_spelled, kind.numbers, value if len(kind.numbers) > 1 else [value])
    return _tagged(kind.paths.split(), texts) if kind.paths else " ".join(texts)


def _write_udim2(kind: Kind, value: tuple[float, float, int, int]) -> str:
    """A binary file has both scales first. XML has one axis after the other."""
    xs, ys, xo, yo = map(_spelled, kind.numbers, value)
    return _tagged(("XS", "XO", "YS", "YO"), (xs, xo, ys, yo))


def _read_packed_color(kind: Kind, element: Element) -> tuple[int, ...]:
    return tuple((int(element.text or "") & 0xFFFFFF).to_bytes(3, "big"))


def _read_color3(kind: Kind, element: Element) -> Any:
    if len(element):
        return _read_numbers(kind, element)
    return tuple(channel / 255 for channel in _read_packed_color(kind, element))


def _read_physics(kind: Kind, element: Element) -> tuple[float, ...]:
    if not _bool(_child(element, "CustomPhysics")):
        return (0,)
    paths = _PHYSICS_PATHS if element.find(_PHYSICS_PATHS[-1]) is not None else _PHYSICS_PATHS[:-1]
    return (3 if len(paths) == 6 else 1, *_floats(_child(element, path) for path in paths))


def _write_physics(kind: Kind, value: tuple[float, ...]) -> str:
    texts = [_spelled("?", len(value) > 1), *(_spelled("f", number) for number in value[1:])]
    return _tagged(("CustomPhysics", *_PHYSICS_PATHS), texts)


def _floats(texts: Iterable[str]) -> tuple[float, ...]:
    return tuple(types.FLOAT.array([_float(text) for text in texts]).tolist())


def _read_optional_cframe(kind: Kind, element: Element) -> Any:
    return (*_read_numbers(types.CFRAME, element[0]), True) if len(element) else kind.zero


def _write_optional_cframe(kind: Kind, value: Any) -> str:
    return _tagged(["CFrame"], [_write_numbers(types.CFRAME, value[:12])]) if value[12] else ""


def _read_unique_id(kind: Kind, element: Element) -> tuple[int, int, int]:
    digits = (element.text or "").strip().zfill(32)
    random = int(digits[:16], 16)
    return (int(digits[24:], 16), int(digits[16:24], 16), (random << 1 | random >> 63) & _U64)


def _write_unique_id(kind: Kind, value: tuple[int, int, int]) -> str:
    index, time, random = value
    return f"{(random >> 1 | random << 63) & _U64:016x}{time:08x}{index:08x}"


def _read_text(kind: Kind, element: Element) -> bytes:
    return xml_text.to_bytes(element.text or "")


def _write_text(kind: Kind, value: bytes) -> str:
    return xml_text.escaped(value)


def _read_address(kind: Kind, element: Element | None) -> Any:
    """The address in a Content or ContentId element."""
    for child in () if element is None else element:
        if child.tag in ("url", "uri"):
            return _read_text(kind, child)
        if child.tag != "null":
            raise ValueError(f"it holds <{child.tag}>, not an address")
    return kind.zero


def _write_address(kind: Kind, value: bytes | None) -> str:
    if value is None or value == kind.zero:
        return "<null></null>"
    return _tagged(["uri" if kind is types.CONTENT else "url"], [_write_text(kind, value)])


def _read_font(kind: Kind, element: Element) -> Any:
    if not len(element):
        return kind.zero
    family, face = (
        _read_address(types.CONTENT_ID, element.find(tag)) for tag in ("Family", "CachedFaceId")
    )
    style = _FONT_STYLES.index(_child(element, "Style").strip())
    return (family, int(_child(element, "Weight")), style, face)


def _write_font(kind: Kind, value: tuple[bytes, int, int, bytes]) -> str:
    family, weight, style, face = value
    texts = [_write_address(types.CONTENT_ID, family), str(weight), _FONT_STYLES[style]]
    if face:
        texts.append(_write_address(types.CONTENT_ID, face))
    return _tagged(("Family", "Weight", "Style", "CachedFaceId"), texts)


class _Codec(NamedTuple):
    decode: Callable[[Kind, Element], Any]
    encode: Callable[[Kind, Any], str]


_NUMBERS = _Codec(_read_numbers, _write_numbers)
_TEXT = _Codec(_read_text, _write_text)
_ADDRESS = _Codec(_read_address, _write_address)
_KEY = _Codec(
    lambda kind, element: _read_text(kind, element).strip().decode(),
    lambda kind, key: _write_text(kind, key.encode()),
)
_SEQUENCE = _Codec(
    lambda _, element: _floats((element.text or "").split()),
    lambda _, numbers: "".join(f"{_spelled('f', number)} " for number in numbers),
)

_CODECS = {
    types.STRING: _TEXT,
    types.SOURCE: _TEXT,
    types.BLOB: _Codec(
        lambda _, element: base64.b64decode(element.text or ""),
        lambda _, data: base64.b64encode(data).decode(),
    ),
    types.CONTENT_ID: _ADDRESS,
    types.CONTENT: _ADDRESS,
    types.REF: _KEY,
    types.SHARED: _KEY,
    types.NET_ASSET: _KEY,
    types.NUMBER_SEQUENCE: _SEQUENCE,
    types.COLOR_SEQUENCE: _SEQUENCE,
    types.UDIM2: _Codec(_read_numbers, _write_udim2),
    types.COLOR3: _Codec(_read_color3, _write_numbers),
    types.COLOR3_UINT8: _Codec(
        _read_packed_color, lambda _, color: str(int.from_bytes(bytes([255, *color]), "big"))
    ),
    types.PHYSICS: _Codec(_read_physics, _write_physics),
    types.OPTIONAL_CFRAME: _Codec(_read_optional_cframe, _write_optional_cframe),
    types.UNIQUE_ID: _Codec(_read_unique_id, _write_unique_id),
    types.FONT: _Codec(_read_font, _write_font),
}
