"""The JSON API. Importing its modules registers their routes."""

from . import housekeeping, openapi, patterns, search
from .routing import api

__all__ = ["api", "housekeeping", "openapi", "patterns", "search"]
