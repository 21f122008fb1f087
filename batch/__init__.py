"""The command line's work on files: finding them, and handling each apart from the rest."""
