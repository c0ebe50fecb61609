"""Documents as text, Markdown, tables, units and rows."""
