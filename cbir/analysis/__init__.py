"""From a file's bytes to regions and their features. Nothing here knows of SQL or HTTP."""
