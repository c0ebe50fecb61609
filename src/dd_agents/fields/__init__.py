"""Declared fields, read by a vision model into a lakehouse table.

`run` takes a task through these steps:

1. `config` reads the task, and `plan` chooses the documents that the table does not yet hold.
2. `asking` sends their pages to one of the `providers`, with the `question`. `journal` keeps each answer as it comes.
3. `evidence` checks each value against its page.
4. `landing` makes a document's rows, with the extra `columns`, and `warehouse` writes them to the Delta Lake table.
5. `report` says what was done.

`spreadsheet` writes the table for review, and `extra` checks for the libraries that only this package needs.
"""
