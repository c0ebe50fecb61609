"""Layout: pure functions from positioned words and ruling lines to blocks and tables."""
