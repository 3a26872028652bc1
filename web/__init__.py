"""The web app: a JSON API and the pages that use it."""
