"""Marks a Word 97-2003 file for anydoc, by writing a copy with a new list of text pieces.

structures   reads the text, formatting and tables of the file, and writes the copy
looks        resolves the properties of runs
lists        its styles and numbered lists
rewrite      decides which tokens go where, and reads the copy
"""
