"""Sync and Restore: making Blender's parenting mirror the forest, and back."""
