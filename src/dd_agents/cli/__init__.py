"""The command line: thin commands over the public API. Each imports what it needs only when it runs."""

import io
import logging
import os
import sys

from dd_agents.cli.output import note, plain
from dd_agents.config.threads import use_one_thread
from dd_agents.errors import DDAgentsError
from dd_agents.ingestion.stopping import clean_up_on_signals


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"warning: {record.getMessage()}")


def main() -> None:
    from dd_agents.cli.app import build_app

    use_one_thread()
    clean_up_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no error
    logging.getLogger().addHandler(logging.NullHandler())  # libraries' own logs may quote a document
    logging.getLogger("dd_agents").addHandler(_Warnings())
    try:
        try:
            build_app(sys.argv[1:])(prog_name="dd-agents")
        finally:
            sys.stdout.flush()
    except DDAgentsError as error:
        note(f"error: {error}")
        sys.exit(2)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        note(f"error: {error.strerror or error}" + (f": {plain(str(error.filename))}" if error.filename else ""))
        sys.exit(2)
