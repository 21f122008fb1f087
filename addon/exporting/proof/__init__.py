"""Holding what export is about to write against what Blender evaluates."""
