"""Mathematical functions, element by element."""
