"""The scene side: reading objects into a model, and writing hierarchy, parts and keys."""
