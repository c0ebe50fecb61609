"""Finding tables, ruled or not, and their rows, columns and cells."""
