"""Marks a docx file for a converter. A story is one run of paragraphs: the body, a header, a note or a comment.

rewrite      the order of the steps; lifts notes, comments, headers and drawings into asides
looks        resolves the properties of runs
story_text   marks revisions, hidden text, symbols and numbers within one story
numbers      works out the clause numbers that Word shows
fields       fields whose instruction must not be read, or whose result is not saved
wordml       styles, and small tools for the markup
"""
