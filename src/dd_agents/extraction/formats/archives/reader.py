"""The reader of archives. An archive has members and no pages."""

from collections.abc import Iterable

from dd_agents.extraction.reader import Member, Reading, Request


def read(request: Request) -> Reading:
    return Reading(members=_members(request))


def _members(request: Request) -> Iterable[Member]:
    match request.format:
        case "zip":
            from dd_agents.extraction.formats.archives.zip import members
        case "7z":
            from dd_agents.extraction.formats.archives.seven_zip import members
        case "pkcs7":
            from dd_agents.extraction.packages.pkcs7 import members
        case _:
            from dd_agents.extraction.formats.archives.tar import members
    return members(request)
