"""As much of Excel's formula language as conditional formats, links and defined names need.

    tokens      turns the compiled formulas of xls and xlsb into text
    syntax      parses that text into a tree
    evaluate    works a tree out against the values that the workbook has saved
    functions   the operators and functions that it knows

No cell is calculated again. What is not known raises `UnknownFormulaError`, and is never guessed.
"""
