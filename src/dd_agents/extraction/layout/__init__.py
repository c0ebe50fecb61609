"""Layout: from positioned words and ruling lines to blocks and tables. It knows nothing of files or pixels.

`page.lay_out` takes each layer of one page through these steps:

1. `lines` joins words into runs, which are the unit of all that follows.
2. `line_numbers` takes out the numbers in a margin, which would otherwise pass for a column.
3. `tables.ruled` takes out the tables that `ruling` finds drawn. Rules are surer than white space, so they go first.
4. `lines` joins the remaining runs into lines, and `columns` cuts them into regions in reading order, at the gutters
   that `gutter_score` rates best. `margin_notes` first takes out the notes that stand beside the text.
5. `tables.aligned` finds tables in each region. Before the cut, two columns of prose would look like one.
   `columns` then parts the blocks side by side that are left, such as two addresses.
6. `direction` groups lines by the way they read, since that decides at which end `paragraphs` looks for a wrap.
7. `block_text` writes the text and its spans, and asks `hyphens` at each line's end.
8. `roles` tells footnotes, headings and list items. Footnotes are told before the text is written, so that a sentence
   can run past them into the next column.

`document.finish` then does what needs all the pages:

1. `furniture` marks headers, footers and page numbers, so that no later step takes them for headings or clauses.
   `page_numbers` finds those that an earlier printing has left in mid-page.
2. `heading_levels` ranks the headings, and `bullets` the bulleted items.
3. `tables.continued` links the tables that go on over a page.
4. `document` drops the clipped copy of a line that a page break has cut.

`markers` knows clause numbers and bullets, and `tolerances` holds the thresholds that several steps share.
"""
