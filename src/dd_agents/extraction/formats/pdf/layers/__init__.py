"""Give each word its layer (body, hidden, deleted or furniture), and read what lies on top of the page.

annotations  notes and stamps, and the areas that annotations cover or strike out. It uses:
  forms        a field's answer, with its printed label
  ink          the strokes of a pen, and whether they are only a signature
  appearance   what an annotation draws for itself
tags         headings, furniture and optional content, as the file itself tags them
visibility   words that are unpainted, tiny, clipped or off the page
overlays     watermarks and margin stamps
covered      words under something or in the colour of their ground, proved by drawing the page
strikes      words that a ruled line or a pen strikes out
insertions   words that a redline shows as new
bars         a mark in the text for each black bar that withholds words
signatures   a mark for each signature that is drawn or pasted in
unprinted    where links lead, and the alternative text of pictures
xfa          the answers of an XFA form, once for the whole file
"""
