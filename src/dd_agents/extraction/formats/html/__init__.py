"""HTML, read as a browser would show it and without a converter.

reader       parses the page, marks what is hidden, deleted or numbered, and walks it into a flow
stylesheet   as much CSS as it takes to tell whether text can be seen
"""
