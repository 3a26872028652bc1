"""Where analyses run: worker processes, a GPU that they share, or a Dask cluster."""
