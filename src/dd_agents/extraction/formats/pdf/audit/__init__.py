"""Find what a page's own text fails to say, so that OCR reads it or a gap reports it.

regions      gather pictures and artwork into areas that may hold text
unexplained  decide which of those areas, and which words in bad fonts, need OCR
ocr_layer    judge the invisible text that a scanner left behind its picture, for `unexplained`
damage       find pages whose content is broken or missing, which PDFium passes over
"""
