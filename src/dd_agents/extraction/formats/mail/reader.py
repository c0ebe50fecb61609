"""The reader of mail, mailboxes and saved web pages."""

import mmap
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from dd_agents.extraction.formats.mail import mime
from dd_agents.extraction.formats.mail.message import to_reading
from dd_agents.extraction.identify import MAILBOX_SEPARATOR
from dd_agents.extraction.packages.member_names import file_name
from dd_agents.extraction.packages.unpack_limits import check_count
from dd_agents.extraction.reader import Member, Reading, Request


def read(request: Request) -> Reading:
    if request.format == "mbox":
        return Reading(members=_mailbox_members(request.path))
    if request.format == "msg":
        from dd_agents.extraction.formats.mail.msg import parse_msg

        return to_reading(parse_msg(request.path))
    if request.format == "tnef":
        from dd_agents.extraction.formats.mail.tnef import parse_tnef

        return to_reading(parse_tnef(request.path.read_bytes()))
    return to_reading(mime.parse_file(request.path.read_bytes(), is_web_page=request.format == "mhtml"))


def _mailbox_members(path: Path) -> Iterator[Member]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        starts = [separator.start() for separator in re.finditer(MAILBOX_SEPARATOR, content) if separator.start()]
        check_count(len(starts) + 1)
        for number, (start, end) in enumerate(pairwise(chain([0], starts, [len(content)])), 1):
            message = content[start:end].partition(b"\n")[2]
            # The mailbox put ">" before each line that it might have taken for a separator.
            message = re.sub(rb"\n>(>*From )", rb"\n\1", message)
            yield Member(f"{number:04} {file_name(mime.subject_of(message), 'no subject')}.eml", [message])
