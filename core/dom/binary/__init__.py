"""The binary format, of .rbxm and .rbxl."""
