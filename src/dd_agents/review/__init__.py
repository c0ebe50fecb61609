"""The local page on which people work through a room and check quotes with their own eyes.

A request passes `server`, which listens on loopback, and `guard`, which asks for the launch's token. `app` routes it to
a screen, which fills one of the `templates`; the scripts in `static` put the result on the page.

- The screens are `overview`, `document`, `search`, `changes`, `lists` (the index and the clause table), `quotes` and
  `memo`. They share `screens` and `addresses`, and `tree`, the room's folders and files.
- `document` gathers the view of one page. `page_names` says which page is meant, and `page_strip` how each was read.
  `highlights` finds the quote, hits and doubtful words in its text and on its image, and `links` the words that lead
  somewhere. `text_pane` lays out the text around them, with `sheets` and `long_sheet` for cells, and `outline_pane`
  stands beside it.
"""
