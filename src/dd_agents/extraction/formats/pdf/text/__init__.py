"""From a page's characters to its words. `tokens.PageWords` runs the first seven steps.

tokens        cut the text at its spaces, turn the page upright and measure each word
splitting     split, glyph by glyph, the words whose measures do not add up
rtl           put right-to-left words in logical order
word_gaps     part numbers that are set tight, and close up words that are spaced out
accents       put an accent that is drawn apart on its letter
tidy          mark superscripts; later, drop text that is drawn twice
spelling      turn font codes and ligatures into the characters that people search for
  glyph_shapes  tell a tick, a box or a minus that has no Unicode value by its shape
blank_glyphs  bring back characters that PDFium dropped, after which the steps above run again
tickboxes     add a sign for each box that is only drawn

`nearby` finds the words at a place, for these and all later steps.
"""
