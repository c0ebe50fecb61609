"""OpenDocument text and presentations, marked and converted by anydoc as `flow` describes.

rewrite       makes one plain text document of the file's stories, and reads it
backgrounds   what lies behind the text
looks         resolves the properties of runs, and marks them
styles        a file's styles, and the numbers that they give; `sheets.ods` uses it too
"""
