"""What is refused before any model call."""

import pytest
import yaml
from fields.models import FIELDS, invoice
from rooms import PROJECT

from dd_agents.errors import DDAgentsError, UsageError
from dd_agents.fields import providers
from dd_agents.fields.config import Model, load_config
from dd_agents.fields.question import Question


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": None}, "has no source"),
        ({"source": "nowhere"}, "nowhere does not exist"),
        ({"pattern": "*.docx"}, r"no document that matches \*\.docx"),
        ({"model": None}, "has no model"),
        ({"model": {"name": None}}, "model.*name"),
        ({"model": {"provider": "gemini"}}, "provider"),
        ({"model": {"api_key": "hunter2"}}, "set OPENAI_API_KEY"),
        ({"model": {"base_url": "localhost:8000"}}, "should be a URL"),
        ({"target": None}, "has no target"),
        ({"target": {"table": "invoices"}}, "catalog.schema.table"),
        ({"target": {"table": "a.b.c/../d"}}, "catalog.schema.table"),
        ({"target": {"mdoe": "append"}}, "did you mean mode"),
        ({"target": {"warehouse": "fields.yaml"}}, "cannot write to"),
        ({"target": {"warehouse": "room/tables"}}, "inside the source"),
        ({"target": {"warehouse": "s3://me:hunter2@bucket"}}, "belong in the environment"),
        ({"archive": "fields.yaml/copies"}, "cannot write to"),
        ({"archive": "room"}, "inside the source"),
        ({"patern": "*"}, "did you mean pattern"),
        ({"fields": []}, "has no fields"),
        ({"fields": [{"name": "total"}]}, "description"),
        ({"fields": [{"name": "Source_Page", "description": "x"}]}, "clashes"),
        ({"fields": [*FIELDS, {"name": "TOTAL", "description": "x"}]}, "declared twice"),
        ({"fields": [{"name": "Due Date (ISO)", "description": "x"}]}, "as in due_date_iso"),
    ],
)
def test_a_wrong_config_is_refused_with_its_cause(task, change, message):
    task.put("a.txt", invoice("A-1", "1"))
    task.set(**change)
    with pytest.raises(DDAgentsError, match=message) as raised:
        task.run()
    assert "hunter2" not in str(raised.value)
    assert not task.server.posts
    assert [file.name for file in task.room.iterdir()] == ["a.txt"]


def test_a_hosted_model_needs_its_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setitem(providers._USUAL_URLS, "openai", "http://127.0.0.1:1/never-asked")
    with pytest.raises(UsageError, match="set OPENAI_API_KEY"):
        providers.connect(Model("openai", "eyes"), providers._USUAL_URLS["openai"], Question([]))


def test_sections_may_stand_beside_the_task_and_a_deals_own_target_is_not_ours(task):
    nested = load_config(task.config).task
    task.config.write_text(yaml.safe_dump(task.values | {"fields_task": {"source": "room"}}))
    assert load_config(task.config).task == nested
    task.config.write_text(yaml.safe_dump({"fields_task": task.values, "target": {"name": "The company"}}))
    assert load_config(task.config).task == nested


def test_a_provider_and_a_mode_are_taken_in_any_case(task):
    task.set(model={"provider": "OpenAI"}, target={"mode": "Overwrite"}, archive="False")
    loaded = load_config(task.config).task
    assert (loaded.model.provider, loaded.target.mode, loaded.archive) == ("openai", "overwrite", False)


def test_the_example_config_names_a_source_that_exists():
    task = load_config(PROJECT / "configs/fields.yaml").task
    assert list((PROJECT / task.source).rglob(task.pattern))
