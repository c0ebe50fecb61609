"""Where a document came from, as the flat exports name it."""

from dd_agents.model import MEMBER_SEPARATOR, Document


def file_name(document: Document) -> str:
    return document.path.rpartition("/")[2]


def source_of(document: Document, source_uri: str | None = None) -> str:
    """The outermost file's URI, then the way to a member.

    `source_uri` stands in for that URI or, if it ends in a slash, for the room's.
    """
    outermost, separator, member = document.path.partition(MEMBER_SEPARATOR)
    if source_uri and source_uri.endswith("/"):
        return source_uri + document.path.lstrip("/")
    return (source_uri or document.uri or outermost) + separator + member
