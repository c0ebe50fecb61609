"""The tools that agents call. `Room`'s methods, the MCP server and the commands are thin faces of these.

definitions       each tool once, with the signature and docstring that a model is shown
calling           their JSON schemas, a model's arguments, and the shapes that each API wants
server            the tools over MCP
document_cache    what the tools keep from a store between calls
sheet_views       the pieces of long sheets that may hold a quote or a text; `page_slices`, those that a reply shows
budget            how much one reply may hold; `replies` brings any answer within that
verifying         quotes against the room; `memo_check` does so for each quotation of a memo
room_index        the index, and the omissions beside a hit or a clause
comparing         the edits between two documents
room_search       the answer of `search`; `hits` makes each hit in it
searching         the answer of `search_in_file`
clauses, contents, listing    the answers of the clause, page and table tools, and of the lists
"""
