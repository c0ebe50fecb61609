"""Where a room's files come from: folders, URLs and remote storage."""
