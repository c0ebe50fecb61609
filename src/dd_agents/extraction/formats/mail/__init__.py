"""Mail. Each format is parsed into one `Mail`, which becomes a page, with its attachments as members.

reader     picks the parser, and splits a mailbox into its mails
mime       parses eml and mht
msg, tnef  parse Outlook's msg and winmail.dat into numbered properties
mapi       makes a `Mail` of those properties, with rtf_body for the compressed body
message    the `Mail`, and how it becomes a page
bodies     a plain, HTML or RTF body as blocks
"""
