"""Roblox files, and the meshes that go with them, into a scene."""
