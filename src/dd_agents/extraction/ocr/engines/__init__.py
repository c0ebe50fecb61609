"""Turn strips of ink into words.

The fast reader does not run Tesseract. It rebuilds the network of an installed Tesseract pack for ONNX Runtime, with
the same weights, which can then read many lines at once:

    traineddata   1. take the network, its alphabet and its word list out of a pack
    graphs        2. rebuild the network as two ONNX graphs
    compiled      3. keep those in the user's cache
    fast          4. run them on strips

The other engines:

    ppocr         PP-OCR's line reader and line detector: slow, and better on poor print
      quantise      its line reader in integers, which `compiled` keeps too
    prose         the prose reader: a small network of our own that reads plain words, and spares the fast reader them
    figures       the figure reader: a small network of our own that checks digits by their shapes, and sees damage
    program       the tesseract program, for the scripts that neither of the others reads

From a network to words, for the fast reader and PP-OCR alike:

    readers       1. choose the engines for the languages
    read_lines    2. have one read strips, and measure how sure it was
    runtime       3. run a graph
    ctc           4. turn its probabilities into characters
    word_breaks   5. group the characters into words, and place those on the page
    lexicon       6. settle a doubtful letter by the pack's word list
"""
