"""Luau scripts for Studio's command bar. Each is a table of data, then a fixed program."""
