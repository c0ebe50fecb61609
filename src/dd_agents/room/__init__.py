"""Ingest, and the store that it fills."""
