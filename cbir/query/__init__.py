"""The request and the answer, and how requests are read. Nothing here looks at a photo."""
