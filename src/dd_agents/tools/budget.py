"""How much one reply may hold. Clients cut longer ones without a word, some at 10,000 tokens."""

import msgspec

REPLY_BYTES = 24_000  # of JSON in UTF-8


def size_of(value: object) -> int:
    return len(msgspec.json.encode(value))


def fitting_length(text: str, room: int) -> int:
    """How much of the text fits in `room` bytes of a reply.

    It is cut after a paragraph, or else a line or a word, so that what is quoted from the reply is whole.
    """
    length = min(len(text), room)
    while length > 1 and (size := size_of(text[:length])) > room:
        length = length * room // size
    if length == len(text):
        return length
    ends = (text.rfind(mark, length // 2, length) for mark in ("\n\n", "\n", " "))
    return next((end + 1 for end in ends if end > 0), max(length, 1))
