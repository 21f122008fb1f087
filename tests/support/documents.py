"""Looking into Roblox files, with our reader and with the separate one."""

import corpus

from rootpart.core.dom import roblox_files
from rootpart.core.dom.document import Document


def xml(*items):
    return f'<roblox version="4">{"".join(items)}</roblox>'


def item(class_name, *properties, referent="", inner=""):
    head = f'<Item class="{class_name}" referent="{referent}">'
    return f"{head}<Properties>{''.join(properties)}</Properties>{inner}</Item>"


def values(document):
    """Every value that a document has, as text that tells NaN from NaN and zero from minus zero."""
    document = document if isinstance(document, Document) else roblox_files.read_document(document)
    found = {(at, "parent"): repr(parent) for at, parent in enumerate(document.parents)}
    for table in document.tables:
        found |= {(at, "class"): table.class_name for at in table.instances}
        for name, column in table.columns.items():
            # A flag that only says "not custom" has two spellings in binary files, and one in XML.
            texts = (
                (repr((0,) if own == (2,) else own) for own in column.values.tolist())
                if column.kind
                else ()
            )
            found |= zip(((at, name) for at in table.instances), texts, strict=False)
    return found


def differences(before, after):
    before, after = values(before), values(after)
    return {
        key: (before.get(key), after.get(key))
        for key in before | after
        if before.get(key) != after.get(key)
    }


def second_opinion(path):
    """The same, as far as the separate reader goes."""
    instances = corpus.second_reader().read(path)
    numbers = {id(instance): at for at, instance in enumerate(instances)}
    return [
        (
            own.cls,
            numbers.get(id(own.parent)),
            {
                k: numbers.get(id(v)) or repr(v if not hasattr(v, "cls") else 0)
                for k, v in own.props.items()
            },
        )
        for own in instances
    ]


class Instance:
    """An instance of a file, read by our reader: ``instance.Name``, ``instance["Child"]``."""

    def __init__(self, document, number=-1):
        self.document = (
            document if isinstance(document, Document) else roblox_files.read_document(document)
        )
        self.number = number

    @property
    def class_name(self):
        return self.document.class_of(self.number)

    @property
    def name(self):
        return self.document.name_of(self.number)

    def children(self, class_name=None):
        found = [Instance(self.document, at) for at in self.document.children.get(self.number, ())]
        return [own for own in found if class_name in (None, own.class_name)]

    def descendants(self, class_name=None):
        found = [
            Instance(self.document, at)
            for at in self.document.span(self.number)
            if at != self.number
        ]
        return [own for own in found if class_name in (None, own.class_name)]

    def __getitem__(self, name):
        return next(own for own in self.descendants() if own.name == name)

    def __getattr__(self, name):
        column = self.document.table_of(self.number).columns[name]
        value = column.values.item(self.document.row_of(self.number))
        return (
            (Instance(self.document, value) if value >= 0 else None)
            if column.type_name == "Ref"
            else value
        )


def assert_as_roblox_declares(path):
    """Every property has a name and a type that Roblox's class has."""
    alike = {"String": {"BinaryString", "ContentId", "ProtectedString"}}
    for table in roblox_files.read_document(path).tables:
        for name, column in table.columns.items():
            entry = corpus.declared(table.class_name, name)
            assert entry, f"{column} does not exist"
            kind = entry["DataType"].get("Value", "Enum")
            assert kind == column.type_name or kind in alike.get(column.type_name, ()), column
            assert (
                entry["Kind"].get("Canonical", {}).get("Serialization", "Serializes")
                == "Serializes"
            ), column
