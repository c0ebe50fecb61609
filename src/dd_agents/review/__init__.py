"""The local page on which people look through a room and check quotes with their own eyes.

A request passes `server`, which listens on loopback, and `guard`, which asks for the launch's token. It reaches a route
of `app`, which fills one of the `templates`; the scripts in `static` put the result on the page.

- `tree` is the room's folders and files, and `page_strip` shows how each page of a document was read.
- `document` gathers the view of one page: `highlights` finds the quote, hits and doubtful words in its text and on its
  image, and `text_pane` lays out the text around them.
"""
