"""A run over a room. One coordinator decides and writes the store, and tasks do the reading in worker processes.

run          what changed, in what order to read it, and when to commit; `remembered` gives it its settings
trees        one file of the room with all that is inside it
reading      one file's bytes: its tasks, and the OCR results that go out with them and come back
tasks        what the workers do; `files` spools members and pictures for them
long_sheets  the pieces of a long sheet, from the reader to the store and the index
workers      running a task in this process, in `processes` or on a `cluster`; `futures` and `stopping` help
recipes      what a reading depended on, and so whether it still holds
derive       the third stage, from stored pages to the index
opening      opening a store, and bringing it up to date
extract      the same run for one file, with a store in memory
originals    back from the store to the files, for page images
usage, summary    what a run cost, and how the room stands after it
"""
