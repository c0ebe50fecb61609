"""Take an image apart into rules and lines of ink, before any engine reads it.

given_image   1. make the image grey, with square pixels; at the end, map the result back onto it
pose          2. measure the skew, the quarter turn and the height of the letters, and level the page
page_image    runs steps 3 to 8, and holds what they find
bars          3. take out the black bars that withhold words
light         4. tell ink from paper, whatever the lighting, with `panels` for light text on a dark fill
ruling        5. lift off ruling lines, underlines and strike-throughs
blobs         6. find the connected patches of ink, and lift off dot leaders and, with `tick_boxes`, those
text_lines    7. chain the blobs into lines
strips        8. cut each line out as a straight strip, which is what an engine reads
pixels        small operations on images that all steps use
"""
