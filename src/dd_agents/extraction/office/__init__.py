"""Word, slides and their relatives: anydoc, and our own pass for what it drops."""
