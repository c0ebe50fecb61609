"""An OpenDocument object, which may be a chart or a formula, as a file that a reader knows."""

from dd_agents.extraction.packages.zip_package import Package, local_name
from dd_agents.extraction.packages.zip_writer import PartContent, write_odf
from dd_agents.extraction.reader import Member

_SUFFIXES = {"text": ".odt", "spreadsheet": ".ods", "presentation": ".odp"}


def odf_object(package: Package, folder: str, name: str) -> Member | None:
    """The object in `folder` as a member.

    `folder` is empty, or ends in a slash. A chart's table of data becomes a spreadsheet.
    """
    root = package.xml(f"{folder}content.xml")
    if local_name(root) == "math":
        source = root.findtext(".//{*}annotation") or " ".join(map(str, root.itertext()))
        return Member(f"{name}.txt", [source.encode()])
    body = root.find("{*}body/*")
    if body is None:
        return None
    if local_name(body) == "chart":
        body.tag = body.tag.removesuffix("chart") + "spreadsheet"
        body[:] = body.findall(".//{*}table")
        if not len(body):
            return None
    parts: dict[str, PartContent] = {
        part.removeprefix(folder): package.read(part) for part in package.names if part.startswith(folder)
    }
    parts.pop("mimetype", None)
    kind = local_name(body).replace("drawing", "graphics")
    data = write_odf(f"application/vnd.oasis.opendocument.{kind}", {**parts, "content.xml": root})
    return Member(name + _SUFFIXES.get(kind, ""), [data])
