"""The `rootpart` command, and worker processes that may hang or crash alone."""

from .commands import main

__all__ = ["main"]
