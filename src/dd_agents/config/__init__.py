"""Settings, the deal config and every limit."""
