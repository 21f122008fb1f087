"""Comparing what export is about to write with what Blender evaluates."""
