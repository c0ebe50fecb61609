"""A clause topic, as the `topics` section of a deal config gives one."""

from msgspec import Struct


class OwnTopic(Struct, frozen=True, forbid_unknown_fields=True):
    """One that has the name of a built-in topic adds to that."""

    name: str
    about: str = ""  # what a clause on it says
    names: tuple[str, ...] = ()  # other names for it
    asks: tuple[str, ...] = ()  # how a question about it may be put: see search/topics/data/topics.toml
    terms: tuple[str, ...] = ()  # searches that find it in English
    german: tuple[str, ...] = ()  # and in German

    def __post_init__(self) -> None:
        if not any(map(str.isalnum, self.name)) or "," in self.name:
            raise ValueError("a topic's name needs a word, and may have no comma")
