"""OpenDocument text and presentations, marked and converted by anydoc as `flow` describes.

rewrite   makes one plain text document of the file's stories, and reads it
styles    marks the numbers and the deleted or hidden text that styles give; `sheets.ods` uses it too
"""
