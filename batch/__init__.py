"""The command line's work on files: finding them, and handling each where it cannot hurt the rest."""
