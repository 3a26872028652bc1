"""The cost of each term of a query. A cost is the negative logarithm of a degree, so costs add."""
