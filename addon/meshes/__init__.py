"""Geometry and materials: measuring them, telling their shape, and making stock ones."""
