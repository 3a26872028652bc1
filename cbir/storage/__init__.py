"""The database: its server, its schema, and the rows that hold a collection."""
