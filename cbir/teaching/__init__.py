"""Change what a collection recognises: teach, correct, edit, and switch between the variants."""
