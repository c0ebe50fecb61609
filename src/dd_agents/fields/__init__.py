"""Declared fields, read by a vision model into a lakehouse table."""
