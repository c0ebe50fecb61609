"""Search, quote verification and the tools that agents call."""
