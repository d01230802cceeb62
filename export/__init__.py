"""From a checkpoint to the graph that ships, and from sources to the built extension."""
