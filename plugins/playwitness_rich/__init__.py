"""Gates for games of several linked systems: resources, merging and orders."""
