"""Our exceptions, split by what the caller does next."""


class DDAgentsError(Exception):
    """The base of every error that dd-agents raises on purpose."""


class UsageError(DDAgentsError):
    """A wrong option, config or argument: correct it and call again."""


class StoreError(DDAgentsError):
    """The store is absent, busy, full, of another room or of another format."""


class SourceError(DDAgentsError):
    """The room could not be listed, so the store is left as it was."""


class ReadError(DDAgentsError):
    """A reader cannot read this file. The chain records why and tries its next step.

    `code` is the gap code to report. With `final`, no later step could do better and the chain stops.
    """

    def __init__(self, reason: str, code: str = "damaged", final: bool = False) -> None:
        super().__init__(reason, code, final)
        self.reason = reason
        self.code = code
        self.final = final

    def __str__(self) -> str:
        return self.reason


def how_to_install(extra: str) -> str:
    """Never by our name alone, which is someone else's on PyPI."""
    return f'in a clone of dd-agents, run pip install ".[{extra}]"'


class MissingToolError(DDAgentsError):
    """A program, engine or language pack is not installed. The message names it and how to get it."""
