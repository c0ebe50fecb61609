import shutil

import pytest
from rooms import ingest, make_room


@pytest.fixture
def update(tmp_path):
    """Makes the room hold exactly these files, and ingests it into tmp_path/out."""

    def update(files, **settings):
        shutil.rmtree(tmp_path / "room", ignore_errors=True)
        return ingest(make_room(tmp_path / "room", files), tmp_path / "out", **settings)

    return update
