"""Marks an RTF file for anydoc.

rewrite   follows the file's groups, and lifts notes, comments, headers and pictures into asides
looks     the formatting in force at each point, and how a run looks under it
syntax    escapes and groups
"""
