"""Recognise, read and derive are each kept under a key of their own."""

import ast
import shutil
import sqlite3
from contextlib import closing

import pytest
from rooms import LOCAL_OCR, PROJECT, Scan, archive, make_room, pdf, records, run

import dd_agents
from dd_agents.code_versions import bare_code, modules_reached
from dd_agents.extraction import chains

PACKAGE = PROJECT / "src/dd_agents"
RENT, NOTICE = Scan("The rent is EUR 412,000 a year."), Scan("The notice period is ninety days.")
COUNT_IMAGES = """
def read_image(*arguments, read=read_image):
    with open(__file__ + ".log", "a") as log:
        log.write("x")
    return read(*arguments)
"""


class Product:
    """A copy of the package that a test may edit, and that counts the images which reach an OCR engine."""

    def __init__(self, folder):
        self.package = shutil.copytree(PACKAGE, folder / "code/dd_agents")
        self.room, self.out = folder / "room", folder / "out"
        self.edit("extraction/ocr/backends.py", COUNT_IMAGES)
        self._log = self.package / "extraction/ocr/backends.py.log"

    def edit(self, pattern, addition="EDITED = True\n"):
        files = list(self.package.glob(pattern))
        assert files
        for file in files:
            file.write_text(file.read_text(encoding="utf-8") + addition, encoding="utf-8")

    def run(self, *arguments):
        done = run(*arguments, "--out", self.out, env={"PYTHONPATH": str(self.package.parent)})
        assert done.returncode == 0, done.stderr
        return done.stdout

    def query(self, sql):
        with closing(sqlite3.connect(self.out / "room.sqlite")) as connection:
            return [row[0] for row in connection.execute(sql)]

    def ingest(self):
        """The files that were read, and the number of images that were recognised."""
        self._log.write_text("")
        self.run("ingest", self.room, "--workers", 1, *LOCAL_OCR)
        read = self.query("SELECT path FROM usage WHERE run_id = (SELECT max(id) FROM runs) ORDER BY path")
        return read, len(self._log.read_text())


@pytest.fixture
def product(tmp_path):
    return Product(tmp_path)


def test_an_edit_repeats_only_the_stage_and_the_files_that_it_touches(product):
    make_room(product.room, {"a.txt": "The fee is due.", "scan.pdf": pdf(RENT), "typed.pdf": pdf("Typed.")})
    assert product.ingest() == (["a.txt", "scan.pdf", "typed.pdf"], 1)
    product.edit("**/*.py", "# A comment.\n")
    assert product.ingest() == ([], 0)
    product.edit("extraction/formats/text.py")
    assert product.ingest() == (["a.txt"], 0)
    first = product.query("SELECT data FROM pages ORDER BY data")
    product.edit("extraction/formats/**/*.py")
    product.edit("extraction/layout/**/*.py")
    assert product.ingest() == (["a.txt", "scan.pdf", "typed.pdf"], 0)
    assert product.query("SELECT data FROM pages ORDER BY data") == first
    product.edit("extraction/ocr/image/pixels.py")
    assert product.ingest() == (["scan.pdf"], 1)
    assert len(product.query("SELECT key FROM recognised")) == 1


def test_the_index_is_rebuilt_without_the_room(product):
    make_room(product.room, {"a.txt": "The tenant pays."})
    product.ingest()
    product.edit("search/terms.py", "def fold(text, fold=fold):\n    return fold(text).replace('tenant', 'lessee')\n")
    away = product.room.rename(product.room.with_name("away"))
    assert "a.txt" in product.run("search", "lessee")
    away.rename(product.room)
    assert product.ingest() == ([], 0)


def test_pixels_are_recognised_once_and_forget_erases_every_stage(product):
    make_room(product.room, {"lease.pdf": pdf(RENT, RENT), "copy.zip": archive({"lease.pdf": pdf(RENT, "Typed.")})})
    assert product.ingest()[1] == 1
    make_room(product.room, {"lease.pdf": pdf(NOTICE, RENT)})
    assert product.ingest() == (["lease.pdf"], 1)
    for path in records(product.out):
        if "!/" not in path:
            dd_agents.forget(path, product.out)
    assert [product.query(f"SELECT count(*) FROM {table}") for table in ("recognised", "pages", "derived")] == [[0]] * 3


def test_ocr_code_reaches_no_reader():
    reached = modules_reached("extraction.ocr.backends")
    assert "extraction.ocr.image.pixels" in reached
    assert not [name for name in reached if name.startswith(("extraction.formats", "extraction.layout"))]


def test_every_function_in_the_table_of_chains_exists():
    steps = [step for chain in (*chains.CHAINS.values(), chains.WRAPPERS.values()) for step in chain]
    assert all(callable(chains.load(name)) for name in {*(step.function for step in steps), *chains.PAGE_OCR.values()})


def is_only_a_constant(statement):
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def statements(source):
    """The code as Python's own parser sees it, but for docstrings and for blanks at the ends of a string's lines."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            node.body = [one for one in node.body if not is_only_a_constant(one)]
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = "\n".join(filter(None, map(str.rstrip, node.value.split("\n"))))
    return ast.dump(tree)


def test_a_code_version_leaves_out_nothing_that_runs_and_misses_no_import():
    for file in PACKAGE.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        assert statements(bare_code(source)) == statements(source), file
        for node in ast.walk(ast.parse(source)):
            assert not (isinstance(node, ast.ImportFrom) and node.level), file
            assert not (isinstance(node, ast.Import) and node.names[0].name.startswith("dd_agents")), file
    assert (
        bare_code('"""A."""\ndef f():\n    """B."""\n    return "#"  # C\n') == '...\ndef f():\n    ...\n    return "#"'
    )
