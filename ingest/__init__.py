"""The daemon: finds files, analyses them in parallel and stores the results."""
