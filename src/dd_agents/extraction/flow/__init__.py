"""The way from a word processor's text to blocks, for formats without fixed pages and for slides.

A converter (anydoc, or markitdown) gives paragraphs and tables, and drops the rest: comments, deletions, headers,
hidden text, pictures, slide boundaries. It does keep text. So a reader carries the rest through it as text:

1. Mark. The reader rewrites a copy of the file. Each thing that would be dropped becomes an `Aside`, listed in the
   file's `AsideMarks`, and a token takes its place. A token is a few Unicode noncharacters, which no converter takes
   for markup: a random prefix that a document cannot imitate, a `TokenKind`, and a number, mostly the aside's index.
   An aside's own paragraphs, its story, are moved to the end of the body behind a STORY token.
2. Convert. The converter reads the copy, and its output becomes a `Flow`: paragraphs and grids with tokens in them.
3. Hand out. The flow is cut at the STORY tokens, and each aside gets its story.
4. Compose. The tokens are decoded into blocks, each with its layer, place, author and anchor.

A numbered clause with a deleted word and a comment reaches the converter as:

    <LABEL>8.2<LEVEL 2>Consent is <OPEN 0>not <CLOSE><FROM 1>required<AT 1>.
    <STORY 1>
    Check this with the seller.

It comes out as the list item "8.2 Consent is required.", the deleted block "not", and a comment anchored on "required".
Which runs are marked, and with what, follows from their looks: see `extraction.runs`.
An aside whose token the converter swallows is put at the end, and fewer letters out than in is a gap.

    items        the flow, asides and tokens
    numbering    the counters and number styles of automatic lists, for step 1
    symbols      what SYMBOL and EQ fields show, for step 1
    backdrops    where a floating shape may lie behind white text, for step 1
    unprinted    links and alternative text as asides, for step 1
    conversion   step 2 for a document of any length, and the check for lost text
    markdown     markitdown's output as a flow; anydoc's is in `formats.anydoc`
    lines        step 4 for one paragraph: its live text, and where its asides and pending changes are
    compose      step 4
"""
