"""The solver: which joints act, which part is each root, and why."""
