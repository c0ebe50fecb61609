"""Finding the quotations of a memo, and what each is cited to. `tools/verifying.py` then checks them.

story         a memo's text with its paragraphs, table rows and notes, whatever its format
reading       Markdown, text and PDF as a story; `word_file` does the same for Word
quotations    what stands in quotation marks or is set off as a block, less the defined terms
names         the room's documents by path, file name, title or the memo's own short name
references    the mentions of a document, page, clause or part
marked_text   a story with its quotations, references and sentences marked
pairing       which references each quotation is cited to
cited         all of that for a whole memo, with "ibid." and short names resolved

report        the verdicts as one HTML file
word_comments a copy of a Word memo with a comment on each quotation
"""
