"""Presentations, with a page for each slide.

reader       picks the module for pptx or odp, which is in `opendocument`
pptx         marks each shape's text as a story, so that it finds its slide again after the converter
pptx_looks   resolves the properties of its runs and paragraphs
ppt          PowerPoint 97-2003, read from its records without a converter
ppt_looks    resolves the properties of its runs and paragraphs, which `ppt_text` reads
bullets      the bullets and automatic numbers of both
"""
