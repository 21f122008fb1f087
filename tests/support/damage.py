"""Fuzzing the readers. For a long run: `python tests/support/damage.py SECONDS`."""

import re
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import corpus
import numpy as np

from rootpart.core import checks, dom, solve
from rootpart.core.animation import playback
from rootpart.core.animation.clip import Clip, Marker, Track
from rootpart.core.convert import collision, keyframes
from rootpart.core.convert.read_model import extract
from rootpart.core.dom import roblox_files
from rootpart.core.dom.binary import binary_reader, binary_writer, chunks
from rootpart.core.dom.xml import xml_writer
from rootpart.core.errors import FormatError
from rootpart.core.reports import page, tree

WORDS = [
    b"",
    b"0",
    b"-1",
    b"NAN",
    b"INF",
    b"1e39",
    b"1e-46",
    b"9" * 30,
    b"null",
    b"true",
    b"\xff",
    b"&#0;",
    b"<X/>",
    b"&#226;",
    b"<!--</Properties>-->",
    b"<![CDATA[</Properties>]]>",
    b"<Item/>",
]
NUMBERS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x01\0\0\0", b"\0\0\xc0\x7f"]


@cache
def seeds():
    """The samples and a clip in both formats, and the smaller real files if they are there."""
    track = Track(
        ("A", "B"),
        np.arange(2.0),
        np.tile(dom.types.CFRAME.zero, (2, 1)),
        *np.ones((2, 2), int),
    )
    documents = [keyframes.document_of([Clip("Clip", [track], [0.0, 1.0], (Marker(0.0, "Step"),))])]
    documents += map(
        roblox_files.read_document, sorted((Path(__file__).parents[2] / "samples").glob("*.rbxm"))
    )
    found = [
        writer.write(document) for document in documents for writer in (binary_writer, xml_writer)
    ]
    real = sorted((corpus.SHARED / "corpus").rglob("*.rbx*"))
    return 8 * found + [path.read_bytes() for path in real if path.stat().st_size < 25_000]


def _scrambled(random, data):
    data = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 6))):
        at = random.randrange(len(data) + 1)
        new = random.choice([random.randbytes(1), random.randbytes(1), random.choice(NUMBERS)])
        data[at : at + random.choice([len(new)] * 6 + [0, 9])] = new
    return bytes(data)


def damaged(random, data):
    """Mostly inside a chunk or an element, since damage to the framing is caught at once."""
    if random.random() < 0.1:
        return _scrambled(random, data)
    if data.startswith(binary_reader.MAGIC):
        size = binary_reader.HEADER.size
        found = [bytes(chunk.raw) for chunk in chunks.split(data, size)]
        at = random.randrange(len(found))
        (chunk,) = chunks.split(found[at] + chunks.pack(chunks.END, b""), 0)
        found[at] = random.choice(
            [chunks.pack(chunk.name, _scrambled(random, chunk.unpack()))] * 8 + [b"", 2 * found[at]]
        )
        return data[:size] + b"".join(found) + chunks.pack(chunks.END, b"</roblox>")
    for _ in range(random.choice((1, 2, 4))):
        spots = list(re.finditer(rb'(?<=>)[^<\s][^<]*(?=<)|(?<==")[^"]*', data))
        spot = random.choice(spots)
        new = random.choice([random.choice(WORDS), random.choice(spots)[0]])
        data = data[: spot.start()] + new + data[spot.end() :]
    return data


def exercise(data):
    """Do all that can be done with a file. Any error but `FormatError` is a bug."""
    try:
        document = roblox_files.parse(data)
        forest = solve(extract(document))
        checks.check(checks.Subject(forest))
        for report in (tree.text, tree.json, tree.dot, page.tree_page):
            report(forest, "file")
        for part in forest.model.parts:
            collision.hulls(part.collision.data if part.collision else b"")
        for clip in keyframes.read_clips(document):
            playback.play(clip, np.array([0.5]))
        binary_writer.write(document)
        xml_writer.write(document)
    except FormatError:
        return "refused"
    return "loaded"


if __name__ == "__main__":
    outcomes, end = Counter(), time.monotonic() + float(sys.argv[1])
    while time.monotonic() < end:
        seed = time.time_ns()
        random = Random(seed)
        try:
            outcomes[exercise(damaged(random, random.choice(seeds())))] += 1
        except Exception as error:  # noqa: BLE001
            outcomes[f"{type(error).__name__}: {error}"[:100]] += 1
            print(f"seed {seed}: {error!r}"[:200])
    print(dict(outcomes))
    sys.exit(bool(outcomes.keys() - {"loaded", "refused"}))
