"""Read by OCR what the audit of a page left unexplained.

recognition  the entry point, which runs the steps for one page
bitmaps      the images to read: a scan's own pixels, or a drawing of part of the page
merge        join what the engines read to the page's own words, and lay out the whole
witness      and, where that replaces a scanner's own reading, let that one mend or doubt ours
letterhead   instead of `merge`, where the pictures stand apart in the margins
"""
