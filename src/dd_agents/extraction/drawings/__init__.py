"""The text in what Office files draw: pictures, shapes, charts and diagrams. Each becomes an aside of the flow.

drawingml    finds them in docx, pptx and xlsx, and reads SmartArt
shape_text   the text of their shapes, and how its runs look
office_art   finds them in doc, ppt and xls
stacking     what lies behind the text of a shape on a slide
charts       a chart's titles and saved values
pictures     sends a raster picture to OCR, and a vector one to `metafile`
metafile     the text and bitmaps inside EMF and WMF
"""
