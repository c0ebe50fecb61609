"""Give each word its layer (body, hidden, deleted or furniture), and read what lies on top of the page.

annotations  notes and stamps, and the areas that annotations cover or strike out. It uses:
  forms        a field's answer, with its printed label
  appearance   what an annotation draws for itself
tags         headings, furniture and optional content, as the file itself tags them
visibility   words that are unpainted, tiny, clipped or off the page
overlays     watermarks; and, after the next step, strike-outs
covered      words under something or in the colour of their ground, proved by drawing the page
bars         a mark in the text for each black bar that withholds words
xfa          the answers of an XFA form, once for the whole file
"""
