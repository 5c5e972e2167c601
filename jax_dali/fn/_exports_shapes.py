"""One family of operators."""
