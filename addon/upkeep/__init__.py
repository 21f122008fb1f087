"""Following what Blender's own operators, and older releases, have left in the file."""
