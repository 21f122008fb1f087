"""Roblox's model and place files as a tree of instances, whatever their format."""
