"""Copies and near-duplicates: finding them, and saying which is the best."""
