"""From a document to a model and its clips, and back."""
