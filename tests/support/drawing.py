"""Drawing the interface into Blender's own layouts, with no window.

A popup menu that is begun and never shown has a real `UILayout`, which makes real buttons, and
calls the `draw_item` of each list. Blender reports an unknown property or operator, and an
exception in a list, only on the console, so callers watch that with `complaints`.
"""

import ctypes
import inspect
import re
import time
from unittest import mock

import bpy

from rootpart.addon import auto_sync


def registered(base):
    """RootPart's registered subclasses of one of Blender's types."""
    classes = []
    for cls in base.__subclasses__():
        is_ours = cls.__module__.startswith("rootpart.") and cls.is_registered
        classes += [cls] * is_ours + registered(cls)
    return list(dict.fromkeys(classes))


class Host:
    """The ``self`` of a panel or a menu, which only Blender can make an instance of."""

    def __init__(self, cls, layout):
        self._cls, self.layout = cls, layout

    def __getattr__(self, name):
        return inspect.getattr_static(self._cls, name).__get__(self)


def drawn(draw, area_type="VIEW_3D"):
    """The text of each button that ``draw(layout)`` makes, once the analysis has caught up."""
    manager = bpy.context.window_manager
    window = manager.windows[0]
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.type = area_type
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        # Each drawing asks for what it lacks, and may find from the answer that it lacks more.
        for _ in range(3):
            layout = manager.popmenu_begin__internal("").layout
            draw(layout)
            with mock.patch("time.monotonic", return_value=time.monotonic() + 60):
                auto_sync.tick()
        return [text for text in _texts(layout.introspect()) if text]


def _texts(items):
    for item in items:
        yield item.get("draw_string")
        yield from _texts(item.get("items", ()))


def panel(cls):
    def draw(layout):
        if hasattr(cls, "draw_header"):
            Host(cls, layout.row()).draw_header(bpy.context)
        Host(cls, layout.column()).draw(bpy.context)

    return drawn(draw)


def complaints(capfd):
    """What Blender has said on the console about drawing."""
    ctypes.CDLL(None).fflush(None)
    lines = "".join(capfd.readouterr()).splitlines()
    # Without a window Blender loads no pictures. A wrong name for an icon raises instead.
    return [line for line in lines if line and not re.search("no icon for icon ID|^Info: ", line)]
