"""The gap for each format that `identify` knows and no reader does."""

from dd_agents.model import Gap, make_gap

_AS_PDF = "Ask the seller for a PDF export."
_AS_ZIP = "Unpack it into the room, or ask the seller for a zip."
_AS_TABLES = "Ask the seller to export its tables to Excel or CSV."

_UNSUPPORTED = {
    "rar": ("a RAR archive", _AS_ZIP),
    "cab": ("a Windows cabinet archive", _AS_ZIP),
    "disk_image": ("an ISO disk image", _AS_ZIP),
    "pst": ("an Outlook mailbox (PST or OST)", "Export its messages as .msg, .eml or mbox, or ask the seller to."),
    "onenote": ("a OneNote notebook", _AS_PDF),
    "visio": ("a Visio drawing", _AS_PDF),
    "project": ("a Microsoft Project plan", _AS_PDF),
    "publisher": ("a Microsoft Publisher document", _AS_PDF),
    "xps": ("an XPS document", _AS_PDF),
    "iwork": ("an Apple Pages, Numbers or Keynote document", "Ask the seller for a PDF or Office export."),
    "wordperfect": ("a WordPerfect document", _AS_PDF),
    "djvu": ("a DjVu scan", _AS_PDF),
    "postscript": ("a PostScript document", _AS_PDF),
    "cad": ("a CAD drawing (DWG or DXF)", _AS_PDF),
    "drawing": ("a drawing (SVG, EMF, WMF, Photoshop or OpenDocument)", _AS_PDF),
    "access": ("an Access database", _AS_TABLES),
    "database": ("a database or a backup of one", _AS_TABLES),
    "program": ("a program", "Ask the seller why it is in the room. Do not run it."),
    "shortcut": ("a shortcut to a file on another computer", "Ask the seller for the file itself."),
}
_OTHERS = {
    "empty": ("empty_file", "the file has no bytes"),
    "media": ("audio_or_video", "the file is an audio or video recording"),
    "rights_managed": ("rights_managed", "the file is locked by rights management, or encrypted to a recipient's key"),
    "damaged_office": ("damaged", "the file is a legacy Office file or Outlook message that is damaged or cut off"),
}


def gap_for(format: str) -> Gap:
    if format in _UNSUPPORTED:
        what, remedy = _UNSUPPORTED[format]
        return make_gap("unsupported_format", f"the file is {what}, which no reader opens", remedy=remedy)
    return make_gap(*_OTHERS.get(format, ("unsupported_format", "the file is binary data of an unknown kind")))
