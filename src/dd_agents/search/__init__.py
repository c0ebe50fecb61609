"""Finding text in a room, through the store's index.

terms      how text and queries are folded, so that spelling that varies does not hide a hit
index      what the index is given for each page
catalog    the room's current documents, and which rows of the index are theirs
query      a search as typed, made into expressions for the index
ranking    which pages match, best first
locate     where on a page the words stand, and the snippet around them
"""
