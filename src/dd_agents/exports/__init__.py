"""Documents and coverage, written for people and other programs.

- Formats: `text`, `markdown`, `tables`, `units` (a record for each paragraph) and `rows` (one for each document).
- Where they go: `stream` writes documents one after another, and `files` gives each its own, in the folder that `tree`
  keeps. `target` opens an output that is private and never inside the room.
- Coverage: `coverage` counts what was read, `coverage_html` shows it, and `coverage_requests` lists what to ask for.
- Shared: `captions` names pages, layers and gaps, `origin` says where a document came from, `spreadsheets` writes
  CSV and xlsx in which no cell becomes a formula, and `json_stream` writes JSON without holding a long sheet.
"""
