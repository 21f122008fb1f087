"""What is stored in a .blend, and the plumbing that all layers share."""
