"""A document can be cut into shares, and any of them put together again."""

import corpus
import pytest
from documents import second_opinion

from rootpart.core.dom import roblox_files, shares
from rootpart.core.errors import FormatError


@corpus.each("models/*/*.rbxm*", folder=corpus.FORMAT_TESTS)
def test_all_shares_together_are_the_file(path, tmp_path):
    document = roblox_files.read_document(path)
    pieces = shares.split(document, range(len(document.parents)))
    roblox_files.write(shares.joined(pieces.values())[0], out := tmp_path / path.name)
    assert second_opinion(out) == second_opinion(path)


def test_damaged_share_is_an_error(samples):
    document = roblox_files.read_document(samples / "r6.rbxm")
    (whole,) = shares.split(document, [0] * len(document.parents)).values()
    with pytest.raises(FormatError, match="damaged"):
        shares.joined([whole[:-9]])
