"""KeyframeSequences into actions, and back."""
