"""The XML format, of .rbxmx and .rbxlx."""
