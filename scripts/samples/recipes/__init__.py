"""One module for each sample."""
