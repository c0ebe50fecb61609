"""PDF: what a page shows, and whether the text we hold explains it."""
