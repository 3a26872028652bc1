"""The index: a few hundred bytes of each photo, in memory, from which a query's costs are foretold for all photos."""
