"""A scene into a Roblox file, and its new meshes into a file for Studio's importer."""
