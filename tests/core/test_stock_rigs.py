"""New R6 and R15 rigs, against rigs that Studio saved."""

import corpus
import pytest

from rootpart.core.rigging.block_rigs import stock_rig


@pytest.mark.parametrize(
    ("kind", "name"), [("R6", "char_r6_adonis.rbxmx"), ("R15", "char_r15_anchored_root.rbxm")]
)
def test_new_rig_has_every_accessory_attachment_where_studios_has_it(kind, name):
    model = stock_rig(kind)
    ours = {
        (model.parts[point.part].name, point.name): point.cframe
        for point in model.attachments
        if not point.name.endswith("RigAttachment")
    }
    theirs = {
        (own.parent.name, own.name): own.props["CFrame"]
        for own in corpus.second_reader().read(corpus.FILES / name)
        if own.cls == "Attachment" and not own.name.endswith("RigAttachment")
    }
    assert len(ours) == 19 and len(theirs) >= 16
    for key, cframe in theirs.items():
        assert ours[key] == pytest.approx(cframe, abs=2e-3), key
