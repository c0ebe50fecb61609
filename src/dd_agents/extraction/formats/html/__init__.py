"""HTML, read as a browser without a network would show it, and without a converter.

reader       parses the page, marks its pictures, links and form values, and walks it into a flow
looks        resolves the properties of runs, and marks them
numbers      list numbers, and the text that style sheets add
stylesheet   the cascade of CSS
"""
