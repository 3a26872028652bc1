"""What photos say of themselves: inside their files, beside them, and in their names."""
