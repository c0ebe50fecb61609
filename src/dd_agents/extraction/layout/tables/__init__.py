"""Finding tables, ruled or not, and their rows, columns and cells.

There are two ways in: `ruled` for a grid that is drawn, and `aligned` for text that only lines up. Both go through
these steps, since even a drawn grid leaves some of its rows and columns unruled:

1. `pieces` cuts lines into pieces that each belong to one cell.
2. `stretches` finds the lines that share gaps (`aligned` only: a frame shows where its table is).
3. `channels` finds the columns. They come before the rows, as a cell is seen to wrap by filling its column.
4. `headings` reads the column headings, which span and stack as the rows below them do not.
5. `row_grouping` joins the other lines into rows.
6. `merged_cells` lets cells spread where a rule is missing (`ruled` only).
7. `grid` holds the cells. Once `ruled` or `aligned` has judged that they make a table, it writes that and its text.

`side_by_side` tells where a borderless grid is really two tables, and `continued` links a table to the one on the page
before, whose columns it takes.

A rail is a horizontal rule, a post is a vertical one, and a band is what lies between two rails. A label is the text in
a row's first column.
"""
