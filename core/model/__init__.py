"""What a file or a scene says, and what the engine's classes and materials mean."""
