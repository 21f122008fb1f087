"""Changing a rig: the core's edits, new models, and conversions."""
