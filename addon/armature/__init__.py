"""Built armatures, and the pivot or bone that stands for each joint."""
