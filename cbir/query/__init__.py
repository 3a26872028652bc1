"""The request and the answer, and how requests are read. Nothing here looks at a photo."""

GOOD = 0.5  # From this score up, a photo is more likely a match than not.
