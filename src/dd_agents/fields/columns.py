"""The columns that follow the declared fields."""

from typing import Any, Literal

Row = dict[str, Any]

PROVENANCE: dict[str, Literal["text", "integer", "number", "time"]] = {
    "source_file": "text",
    "source_page": "integer",
    "extraction_confidence": "number",
    "source_uri": "text",
    "source_sha256": "text",
    "values_not_found": "text",
    "evidence": "text",
    "source_gaps": "text",
    "source_root": "text",
    "record_number": "integer",
    "fields_sha256": "text",
    "extraction_model": "text",
    "extraction_run_id": "text",
    "extracted_at": "time",
}
