"""Whose fault an exception is: the file's, the machine's or our own."""

import errno
import logging
import os
import sysconfig
import traceback
from pathlib import Path

from dd_agents.errors import ReadError
from dd_agents.model import Gap, make_gap

DEFECT = "internal_error"
DEFECT_REASON = "a fault in dd-agents stopped the reading"

# These say nothing about the file, so they must not be remembered as damage.
_MACHINE_ERRORS = frozenset(
    getattr(errno, name)
    for name in ("ENOSPC", "EDQUOT", "EFBIG", "EIO", "ENOENT", "EACCES", "ESTALE", "EMFILE", "ENOMEM")
)
_OUR_FOLDER = Path(__file__).parent.parent


def is_debugging() -> bool:
    return bool(os.environ.get("DD_AGENTS_DEBUG"))


def show_if_debugging(error: Exception) -> None:
    if is_debugging():
        traceback.print_exception(error)


def as_read_error(error: Exception) -> ReadError:
    """What an exception means where libraries parse the file, since they raise anything on damaged bytes.

    Their messages may quote the document, so none is kept.
    """
    if isinstance(error, ReadError) or _is_machine_error(error) or not _is_from_library(error):
        return as_defect(error)
    show_if_debugging(error)
    return ReadError("the file's contents are damaged")


def as_defect(error: Exception) -> ReadError:
    """What an exception means where only our own code runs. The machine's errors are raised again."""
    if isinstance(error, ReadError):
        return error
    if _is_machine_error(error):
        raise error
    show_if_debugging(error)
    logging.getLogger("dd_agents").debug(DEFECT_REASON, exc_info=error)
    return ReadError(DEFECT_REASON, DEFECT)


def cause_gap(error: Exception) -> Gap:
    cause = as_read_error(error)
    return make_gap(cause.code, cause.reason)


def _is_machine_error(error: Exception) -> bool:
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _MACHINE_ERRORS)


def _is_from_library(error: Exception) -> bool:
    """Whether it is of a library's own class, or was raised in a library's code."""
    if type(error).__module__ != "builtins":
        return True
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    file = Path(frame.f_code.co_filename)
    in_library = "site-packages" in file.parts or "dist-packages" in file.parts or not file.is_absolute()
    return not file.is_relative_to(_OUR_FOLDER) and (in_library or file.is_relative_to(sysconfig.get_path("stdlib")))
