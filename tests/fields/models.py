"""A loopback server that speaks the three providers' protocols, and a task that uses it."""

import json
import re

import duckdb
import yaml
from glm.loopback import Server
from rooms import make_room, pdf

from dd_agents.fields.run import run_fields

FIELDS = [
    {"name": "invoice", "description": "The invoice's number."},
    {"name": "total", "description": "The amount due."},
]


def invoice(number, total):
    return f"Invoice {number} is now due\nTotal due: ${total} by transfer"


def record(invoice="", total="", quote=None):
    return {
        "invoice": {"value": invoice, "quote": invoice and f"Invoice {invoice}"},
        "total": {"value": total, "quote": quote or (total and f"Total due: ${total}")},
        "extraction_confidence": 0.9,
    }


class Models(Server):
    """Reads invoices as a faultless model would, unless a key of `faults` is in the page's text."""

    def __init__(self):
        super().__init__()
        self.faults = {}
        self.extra = {}

    def handle(self, request):
        if request.path == "/api/tags":
            return request.reply({"models": [{"name": "eyes:latest"}, {"name": "far:latest", "remote_host": "far"}]})
        content = request.body["messages"][-1]["content"]
        request.text = content if isinstance(content, str) else content[-1]["text"]
        found = re.findall(r"Invoice (\S+) is now due\s+Total due: \$(\S+)", request.text)
        request.answer = json.dumps({"records": [record(*match) | self.extra for match in found]})
        fault = next((fault for text, fault in self.faults.items() if text in request.text), answers)
        return fault(request)


def answers(request, text=None, ending="done"):
    text = request.answer if text is None else text
    if request.path.endswith("/chat/completions"):
        message = {"role": "assistant", "content": text, "refusal": "No." if ending == "refused" else None}
        reason = {"done": "stop", "cut": "length", "refused": "stop"}.get(ending, ending)
        choice = {"index": 0, "message": message, "finish_reason": reason}
        request.reply({"id": "1", "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
    elif request.path == "/v1/messages":
        content = [{"type": "thinking", "thinking": "Hm.", "signature": ""}, {"type": "text", "text": text}]
        reason = {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}.get(ending, ending)
        usage = {"input_tokens": 100, "output_tokens": 10}
        request.reply({"id": "1", "type": "message", "content": content, "stop_reason": reason, "usage": usage})
    else:
        assert request.path == "/api/chat"
        message = {"role": "assistant", "content": "I cannot help with that." if ending == "refused" else text}
        reason = {"done": "stop", "cut": "length", "refused": "stop"}.get(ending, ending)
        request.reply(
            {"message": message, "done": True, "done_reason": reason, "prompt_eval_count": 100, "eval_count": 10}
        )


def refuses(request):
    answers(request, '{"records": []}', "refused")


class Task:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.room = make_room(folder / "room", {})
        self.config = folder / "fields.yaml"
        self.table = folder / "warehouse/deal/finance/invoices"
        self.values = {
            "source": "room",
            "fields": FIELDS,
            "model": {"provider": "openai", "name": "eyes", "base_url": server.url},
            "target": {"warehouse": "warehouse", "table": "deal.finance.invoices"},
        }
        self.set()

    def set(self, **changes):
        for key, value in changes.items():
            self.values[key] = self.values[key] | value if key in ("model", "target") and value else value
        extraction = {"ocr_backend": "tesseract", "workers": 1}
        self.config.write_text(yaml.safe_dump({"fields_task": self.values, "extraction": extraction}))

    def put(self, name, *pages):
        make_room(self.room, {name: pdf(*pages) if name.endswith(".pdf") else pages[0]})

    def run(self, **options):
        self.server.requests.clear()
        return run_fields(self.config, **options)

    def rows(self, columns="invoice, total, source_file, source_page"):
        return replay(self.table).select(columns).order("ALL").fetchall()


def replay(table):
    """A second reader, which shares no code with the writer: the log replayed here, the Parquet read by DuckDB."""
    files = set()
    for commit in sorted(table.glob("_delta_log/*.json")):
        for action in map(json.loads, commit.read_text().splitlines()):
            files |= {action["add"]["path"]} if "add" in action else set()
            files -= {action["remove"]["path"]} if "remove" in action else set()
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    return database.read_parquet([str(table / name) for name in sorted(files)], union_by_name=True)
