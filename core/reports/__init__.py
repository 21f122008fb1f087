"""Results as text, JSON, DOT, JUnit, GitHub annotations and HTML. Names stay text in each."""
