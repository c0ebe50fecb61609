"""Settings, the deal config and every limit.

- `deal` is the config of a deal, and `settings` its section on how files are read.
- `limits` has the safety limits that are not settings, and `threads` keeps numeric libraries to one thread.
- `text_file` and `yaml_file` read the small files that users type.
"""
