"""Check and mend what the engines read. `cascade` calls these in this order:

accents          (for `languages`) find and mend words whose ink has accents that their reading lacks
artwork          0. tell a chart or photograph, which is read quickly, from a table or terms
bar_charts          (for that) find bars by their outlines
orient           1. find the way up and the best language, by reading a few lines
ink_marks        2. lift footnote marks and bullets out of their lines; find strike-throughs and nil dashes
skim             3. read plain words with the prose reader, and the rest with the fast reader
plain_words         (for that) which of the prose reader's words stand
reread_words        read doubtful words again with the fast readers, and within step 9 with PP-OCR
ink_check        4. check spaces, stops and decimal points against the ink
sideways         5. read text that runs up or down the page
slanted          6. read a stamp that lies aslant, and with `titles` a very large title
foreign_script   7. notice lines in a script that the languages do not cover
reread_page      8. give a poor page to PP-OCR whole
roman_items         read (i), (ii) and (iii) by their dots
clause_signs        mend the stops, brackets and numerals that open clauses
figure_check     9. confirm, mend or doubt each figure by the shapes that `figure_sights` finds in its ink
pieces             (for that) doubt the words that seem to be pieces of one number
glued_words     10. part two words that were read as one
look_alikes         mend a letter that looks like another
clause_numbers      put back the point of a clause number
list_letters        mend the letter of a list's item
columns             doubt the figures that their table contradicts
to_words        11. leave out what is not text, and make the words and rules that layout takes
unread_ink      12. leave a mark for ink in the text that gave no word, with `handwriting`
wordless        13. leave a mark for a black bar or a tick box
blanks              and underscores for a rule that is still to be filled in
"""
