"""KeyframeSequences as the Animator plays them. CFrames are rows of twelve numbers in arrays."""
