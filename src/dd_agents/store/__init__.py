"""The store: one SQLite file, and all the SQL that touches it.

schema    the tables of the current format, and SQLite's errors as ours
records   the values that go in and come out
location  where a store is safe: not on a network share, and not in a synced folder
reader    `Store`, for any number of threads and processes
writer    `Writer`, for the one process that holds the lock; `locking` opens one
pieces    the pieces in which a long sheet is kept, and the derived tables that lead to the right one
derived   the tables that are worked out from stored pages, and so are no part of the format
facts     one of those: what each reading is, and what is left out of it
migrate   from each released format to the next
versions  what each path held in each run
changes   what differs between two runs; `redline` compares the words
erasure   taking documents out, from every table and from the file's free space
journal   a second, small file: a model's answers that `fields run` has not yet put in its table
"""
