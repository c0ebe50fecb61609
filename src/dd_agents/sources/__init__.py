"""Where a room's files come from.

`choose` turns what the user named into a source: a `folder`, files on the `web`, or `remote` storage. Each lists its
files and fetches them, as `source` lays down. `names` decides which files count and how their names are written, and
`download` holds what the last two sources share.
"""
