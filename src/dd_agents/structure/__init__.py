"""A document's structure, worked out from its stored blocks in the same way for every format.

`tree.outline_of` takes these steps:

lines          the body text as lines, each of which could open something
contents       which lines are a table of contents, and what that promises
attachments    which lines could open an exhibit or a schedule, and which of those hold others
markers        every number that could open a clause, and how much it looks the part; `numerals` reads its value
numbering      the nesting that best explains all the markers together
lists          which of the lists so found can be cited, and by what numbers
front_matter   a contract's preamble, recitals and signatures
tree           who owns each stretch of text. The result is an `outline.Outline`, which the store keeps.

The rest works on demand, from the pages and their outline:

body           the body as one text
passages       all the text cut into passages, for search and for clause topics
lookup         a clause or a part, by its number or name
references     mentions of clauses and attachments, and what they point to
definitions    defined terms, and where each is defined

`vocabulary` holds the words for all this in every language, and `cited` writes the outline into a document's blocks.
"""
