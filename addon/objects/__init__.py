"""Blender's objects: their parents, their transforms, and what moves them."""
