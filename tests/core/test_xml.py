"""Roblox's XML: its bytes, the spelling of each type, and the ways that other programs save it."""

import tracemalloc
from xml.etree import ElementTree

import corpus
import pytest
from documents import Instance, differences, item, values, xml
from hypothesis import example, given
from hypothesis import strategies as st

from rootpart.core.convert.read_model import load
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.binary import binary_writer
from rootpart.core.dom.draft import Draft
from rootpart.core.dom.xml import xml_values, xml_writer
from rootpart.core.errors import FormatError

WRITERS = [binary_writer, xml_writer]


def named(text):
    return xml(item("Folder", f'<string name="Name">{text}</string>'))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Door&#226;&#157;&#140;", "Door❌".encode()),
        ("é&#195;&#169;&#xE9;&#10060;", "ééé❌".encode()),
        ("&#0;&#255;&#x1;\x02&#13;&#60;", b"\0\xff\x01\x02\r<"),
        ("<![CDATA[&#226;é]]>&#226;", "&#226;é".encode() + b"\xe2"),
        ("<!-- <![CDATA[ -->&#226;<![CDATA[]]>", b"\xe2"),
        ("&amp;#226;", b"&#226;"),
        ("\U0010ff41\uffff&#x10FF41;", "\U0010ff41\uffff\U0010ff41".encode()),
    ],
)
def test_decimal_references_up_to_255_are_bytes(text, name, encoding):
    document = roblox_files.parse(named(text).encode(encoding))
    for copy in (document, *(roblox_files.parse(writer.write(document)) for writer in WRITERS)):
        assert Instance(copy, 0).Name == name


def test_declared_encoding_is_followed_beside_references():
    text = '<?xml version="1.0" encoding="windows-1252"?>' + named("é€&#226;&#157;&#140;")
    assert roblox_files.parse(text.encode("cp1252")).name_of(0) == "é€❌"


def test_references_in_attributes_are_bytes():
    text = xml(
        '<Meta name="&#195;&#169;&#10;">&#255;</Meta>',
        item("T&#195;&#170;te", '<Ref name="&#195;&#169;">é</Ref>', referent="&#195;&#169;"),
    )
    for writer in WRITERS:
        document = roblox_files.parse(writer.write(roblox_files.parse(text.encode())))
        assert (document.class_of(0), document.get(0, types.REF, "é")) == ("Tête", 0)
        assert document.meta == {"é\n".encode(): b"\xff"}


@given(st.binary() | st.text().map(str.encode))
@example("\ufffe\U0010ffff]]>\r\n&#1;".encode())
def test_any_bytes_go_from_binary_to_xml_and_back_as_a_string(name):
    draft = Draft()
    draft.set(draft.add("Folder", ""), types.STRING, "Name", name)
    text = xml_writer.write(roblox_files.parse(binary_writer.write(draft.finish()[0])))
    assert b'<string name="Name">' in text
    assert (
        Instance(roblox_files.parse(binary_writer.write(roblox_files.parse(text))), 0).Name == name
    )
    assert corpus.second_reader().read_bytes(text)[0].props["Name"] == name


def outline(element):
    """Each tag in order, with its words. Studio's versions differ in how they write a number."""

    def word(text):
        try:
            return repr(types.FLOAT.array([float(text)]).item())
        except ValueError:
            return text

    return [(own.tag, len(own), [*map(word, (own.text or "").split())]) for own in element.iter()]


@corpus.needed
def test_every_type_has_the_elements_and_order_that_studio_gives_it():
    seen = set()
    for path in corpus.FORMAT_TESTS.glob("[mp]*/*/xml.rbx?x"):
        document = roblox_files.read_document(path)
        for number, instance in enumerate(ElementTree.parse(path).iter("Item")):
            for studios in instance.find("Properties"):
                kind = document.table_of(number).columns[studios.get("name")].kind
                value = xml_values.decode(kind, studios)
                if kind.numbers and kind is not types.REF:
                    value = kind.array([value]).item()
                ours = f"<{kind.tag}>{xml_values.encode(kind, value)}</{kind.tag}>"
                if kind is types.BLOB:
                    studios.text = "".join((studios.text or "").split())
                assert outline(ElementTree.fromstring(ours)) == outline(studios), path
                seen.add(kind)
    # XML has no tag of its own for a BrickColor.
    assert set(types.KINDS) - seen == {types.BRICK_COLOR}


SOURCE = '</ProtectedString></Properties><Item class="Part"/><ProtectedString name="X">'
PLAIN = xml(
    item(
        "Script",
        f'<ProtectedString name="Source"><![CDATA[{SOURCE}]]></ProtectedString>',
        '<string name="Name"></string><bool name="Disabled">true</bool>',
        inner=item("Folder"),
    )
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<bool", '<!-- </Properties> <int name="A">1</int> --><?note <a> ?><bool'),
        ('<Item class="Folder"', '<!-- <Item class="Part"> --><Item class="Folder"'),
        ('<Item class="Folder"', '<Note><Item class="Part"/></Note><Item class="Folder"'),
        ('<bool name="Disabled">', "<bool\r\n  note='a/>b' name = 'Disabled' >"),
        ("></string>", "/>"),
        ("</bool></Properties>", "</bool ></Properties\n>"),
        ("<bool", "</Properties><Properties><bool"),
        ("<Properties></Properties>", "<Properties/>"),
        ("><Properties></Properties></Item>", "/>"),
        ("<roblox", '<?xml version="1.0" encoding="utf-16"?><!-- <a> --><roblox xmlns="a:b"'),
    ],
)
def test_markup_that_means_the_same_reads_the_same(old, new):
    plain = roblox_files.parse(PLAIN.encode())
    assert old in PLAIN and Instance(plain, 0).Source == SOURCE.encode()
    assert values(roblox_files.parse(PLAIN.replace(old, new).encode())) == values(plain)


def test_untouched_property_keeps_its_text_even_through_two_drafts():
    kept = [
        '<Tree name="A"><Tree><Tree/></Tree><Properties></Properties></Tree>',
        '<Content name="B"><binary xmime:contentType="a">AA==</binary></Content>',
        '<ProtectedString name="Source"><![CDATA[a < b]]></ProtectedString>',
    ]
    document = roblox_files.parse(xml(item("Script", *kept), item("Script", *kept)).encode())
    for _ in range(2):
        draft = Draft()
        draft.remove(draft.graft(document)[0])
        draft.graft(document, 0)
        document = draft.finish()[0]
    text = xml_writer.write(document)
    assert [text.count(own.encode()) for own in kept] == [2, 2, 2]
    assert len(ElementTree.fromstring(text)) == 2


@pytest.mark.parametrize("text", ["&#;", "&#99999999;", "&#1114112;", "&#xD800;"])
def test_reference_to_no_character_is_refused_by_name(text):
    with pytest.raises(FormatError, match=r"Folder\.Name"):
        roblox_files.parse(named(text).encode()).name_of(0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_reading_takes_under_three_times_the_size_of_the_file(encoding, samples):
    draft, document = Draft(), roblox_files.read_document(samples / "r15.rbxm")
    for _ in range(100):
        draft.graft(document)
    data = xml_writer.write(draft.finish()[0]).decode().encode(encoding)
    tracemalloc.start()
    try:
        roblox_files.parse(data)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(data)
    finally:
        tracemalloc.stop()


def test_models_nested_to_the_limit_go_to_every_format(tmp_path):
    source = tmp_path / "deep.rbxmx"
    inmost = item("Part", inner=item("Weld"))
    source.write_text(xml('<Item class="Model">' * 1000, inmost, "</Item>" * 1000))
    for suffix in (".rbxm", ".rbxmx", ".rbxl", ".rbxlx"):
        roblox_files.write(roblox_files.read_document(source), copy := tmp_path / f"copy{suffix}")
        assert len(load(copy).parts) == 1
        assert "l" in suffix or not differences(source, copy)
