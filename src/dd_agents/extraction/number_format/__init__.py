"""Excel's number formats, which turn a stored value into the text that the sheet displays.

    codes    the way in: splits a format code into sections, and picks the section for each value
    colours  the colours that a section can name
    digits   compiles a section that shows a number
    dates    compiles a section that shows a date, a time or a duration

A compiled section gives the text, and the exact value too where the text leaves some of it out.
"""
