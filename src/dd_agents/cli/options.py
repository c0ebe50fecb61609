"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dd_agents.config.settings import OcrBackend, OcrMode

DEFAULT_STORE = Path("dd-out")

Out = Annotated[Path, Option("--out", help="The folder that holds the store.", metavar="DIR")]
PathFilter = Annotated[str | None, Option("--path", help="Only this file, folder or glob.", metavar="PATH")]
OutputFile = Annotated[Path | None, Option("--output", "-o", help="Write here instead of to stdout.", metavar="PATH")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no progress and no summary.")]

# None leaves the choice to the deal config, and then to the default.
Languages = Annotated[
    str | None,
    Option("--languages", help="Use only these OCR language packs, such as deu,eng. Default: auto.", metavar="PACKS"),
]
Ocr = Annotated[OcrMode | None, Option("--ocr", help="Which pages go to OCR. Default: auto, those that need it.")]
Backend = Annotated[OcrBackend | None, Option("--ocr-backend", help="Which OCR engines to use. Default: auto.")]
Workers = Annotated[int | None, Option("--workers", help="Use N processes. Default: one per core.", metavar="N")]
Pages = Annotated[str | None, Option("--pages", help="Read only these pages, such as 1-5,8.", metavar="PAGES")]
MaxPages = Annotated[int | None, Option("--max-pages", help="Refuse a file with more pages.", metavar="N")]
MaxFileMb = Annotated[float | None, Option("--max-file-mb", help="Refuse a larger file.", metavar="MB")]
MaxOcrPages = Annotated[
    int | None, Option("--max-ocr-pages", help="Read at most N pages of a document by OCR.", metavar="N")
]
Encoding = Annotated[
    str | None,
    Option("--encoding", help="Read non-Unicode text in this encoding, such as cp850. Default: auto.", metavar="NAME"),
]
PasswordsFile = Annotated[
    Path | None, Option("--passwords-file", help="A file of passwords to try, one a line.", metavar="FILE")
]
Text = Annotated[bool | None, Option("--text/--no-text", help="Read the text. Without it there is no OCR.")]
Tables = Annotated[bool | None, Option("--tables/--no-tables", help="Find tables.")]
Markdown = Annotated[bool | None, Option("--markdown/--no-markdown", help="Allow Markdown exports.")]
SourceUri = Annotated[str | None, Option("--source-uri", help="The source to record in units or rows.", metavar="URI")]
SchemaVersion = Annotated[
    str | None, Option("--schema-version", help="The version to record in units or rows.", metavar="VERSION")
]
