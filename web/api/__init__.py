"""The JSON API. Importing its modules registers their routes."""

from . import browsing, housekeeping, openapi, patterns, search
from .routing import api

__all__ = ["api", "browsing", "housekeeping", "openapi", "patterns", "search"]
