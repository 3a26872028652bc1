"""The match engine: plan a query as terms, generate candidates, re-rank them, and serve a page."""
