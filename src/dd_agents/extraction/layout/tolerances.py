"""The thresholds that several steps of layout share. One that serves a single step stands beside its use.

Most distances are in line heights, from the top of a line's type to its bottom, so that they hold at any type size.
"""

# Points.
HAIR = 1.0  # edges this close are at the same place
SMALLEST_SIZE = 1.0  # the least line height to divide by, as a file may give words no height

# Line heights.
TOUCHING = 0.08  # a gap narrower than any space between words
IN_LINE = 0.3  # edges or middles that are less than a letter apart line up
BLANK = 0.6  # more space than this between two lines was left to part them
WIDEST_WORD = 6  # a longer one, as in a script without spaces, could have been broken at the end of a line
# A line's box is taller than its ink, so the rule between two lines may lie inside either box.
RULE_IN_UPPER = 0.3
RULE_IN_LOWER = 0.4

WIDER_THAN_SPACE = 1.4  # times the narrowest space of a run: such a gap may part two cells
MOST_NUMBER_WORDS = 2  # a number, and a sign or a word such as "Section"
