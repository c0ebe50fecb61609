"""Checking that a quote is in a document, and saying where. The `source` is the document's text, as against the quote.

`verify` takes a quote through these steps:

1. `quote` lists what it may mean: as typed, without what a writer adds, or as pieces around ellipses and brackets.
2. `block_runs` finds the blocks that have a piece's letters and digits, whatever their typography.
3. `match` judges each: `punctuation` compares what stands between the words, and `quote_boundaries` refuses a quote
   that starts or ends inside a word or an amount.
4. `claims` keeps the places that are on the cited page and in the cited clause and part.
5. `judgement` gives each a verdict. `fairness` judges ellipses and excerpts, by `sentences` and `wording`; `figures`
   judges rows and columns, `brackets` adapted words, and `cautions` how the text was got. `labels` says where it is.
6. For a quote that is not there, `nearest` finds the closest passage.

All of them work on `document_text`, a document's blocks in one row, and on `words`, which gives a text's skeleton.
`answers` has the shapes of what the tools return, and `citation_file` reads citations that are written as JSON.
"""
