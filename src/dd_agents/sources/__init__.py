"""Where a room's files come from.

`choose` turns what the user named into a source: a `folder`, files on the `web`, `sharepoint`, `box`, or `remote`
storage that fsspec reaches. Each lists its files and fetches them, as `source` lays down. `names` decides which files
count and how their names are written. `storage` holds what the last three share, and `download` what they share with
`web`.
"""
