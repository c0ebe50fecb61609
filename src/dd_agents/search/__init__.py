"""Finding passages in a room, through the store's index.

When a document is stored:

terms        how text and queries are folded, so that spelling that varies does not hide a hit
stems        what the forms of a word share, and the parts of German compounds
statements   which pages hold a primary financial statement
index        what the index is given for each passage; `keys` names all but the words

From a query to its hits:

parsing      the text as a tree of `query` nodes, which say what an exact hit must have
question     the clues to rank by: the words, what the `glossary` adds, and the names and the `period`
catalog      the room's current documents, with their `names`; a scope's passages are its `pool`
candidates   a rough ranking of all passages, from the index
topical      what the clause `topics` that it asks about add
subject      which documents the question is about
scoring      a close ranking of the best, from their words
ranking      those steps in order
marks        where the words stand in a hit. It, `scoring` and `names` match through `wording`.

`holders` gives the documents that may hold a quote, and `locate` finds a literal text in one and cuts snippets.
`sieve` gives the pieces of a long sheet that may hold either.
`wordlists` reads the vocabulary in `data/`.
"""
