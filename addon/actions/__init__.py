"""Actions and drivers: reading, writing, copying and inverting them."""
