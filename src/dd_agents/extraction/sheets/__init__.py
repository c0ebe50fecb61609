"""Spreadsheets: one reader for each file format, all filling the same `Sheet`."""
