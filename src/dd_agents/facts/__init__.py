"""What each document is, and what the seller left out of it.

Every fact points at stored text, and one that is not sure is empty.
`find.facts_of` works these out for one reading when it is stored:

opening        the lines and sentences with which a document begins, where most facts stand
titles, kinds  what it calls itself, and so what it is
parties, dates, law, signatures    the other facts
withheld       redactions and placeholders
attachments    exhibits and schedules that are named and not there
pagination     pages that the printed or Bates numbers show to be missing
likeness       a sketch of the wording, by which drafts and scans of one text are known

`record` is what the store keeps. What depends on the other documents is worked out when it is asked for:

families       agreements with their amendments, and versions of one text
rows           the index: a plain record for each document
omissions      a document's omissions, less what is elsewhere in the room
"""
