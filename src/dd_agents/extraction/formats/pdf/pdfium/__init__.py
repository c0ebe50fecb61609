"""The PDFium library, as Python values. It is not thread-safe, so all of this runs under `bindings.LOCK`.

bindings     its C functions, called singly or in batches
document     open a file and its pages
truncation   tell a file that ends early, and mend it for `document`
textpage     a page's characters, with their styles and places
fonts        what is known of each font, and whether its text can be trusted
glyph_check  the evidence for that: whether glyphs are shaped like their characters
drawing      a page's rules, filled areas, pictures and artwork
raster       a page as pixels, with chosen objects left out
"""
