"""The match engine: from a query to hits."""
