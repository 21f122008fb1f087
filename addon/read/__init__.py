"""From a scene to a `Model`. Reading changes nothing."""
