"""What docs/systems.md says can be installed, held against the wheels in uv.lock."""

import tomllib

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename
from rooms import PROJECT

LOCKED = tomllib.loads((PROJECT / "uv.lock").read_text(encoding="utf-8"))["package"]


def linux(machine):
    return "linux", machine, [f"manylinux2014_{machine}", *(f"manylinux_2_{glibc}_{machine}" for glibc in range(5, 29))]


def mac(version, machine):
    return "darwin", machine, list(tags.mac_platforms((version, 0), machine))


WINDOWS = "win32", "AMD64", ["win_amd64"]


def locked(name, version=None):
    return next(one for one in LOCKED if one["name"] == name and version in (None, one["version"]))


def without_wheel(system, minor):
    """The libraries that dd-agents and its extras need there, and that pip would have to build."""
    platform, machine, platforms = system
    environment = {"sys_platform": platform, "platform_machine": machine, "python_full_version": f"3.{minor}.0"}
    environment["os_name"] = "nt" if platform == "win32" else "posix"
    fitting = {
        *tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    waiting = [("dd-agents", None, extra) for extra in (None, *locked("dd-agents")["optional-dependencies"])]
    seen, missing = set(waiting), set()
    for name, version, extra in waiting:
        package = locked(name, version)
        files = [wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", [])]
        if not any(parse_wheel_filename(file)[3] & fitting for file in files):
            missing.add(name)
        for needed in (package.get("optional-dependencies", {}) | {None: package.get("dependencies", [])}).get(
            extra, []
        ):
            if "marker" not in needed or Marker(needed["marker"]).evaluate(environment):
                new = {(needed["name"], needed.get("version"), one) for one in (None, *needed.get("extra", []))} - seen
                seen |= new
                waiting += new
    return missing - {"dd-agents"}


@pytest.mark.parametrize("system", [linux("aarch64"), linux("x86_64"), WINDOWS, mac(15, "arm64")])
def test_every_library_has_a_wheel(system):
    assert [without_wheel(system, minor) for minor in range(11, 15)] == [set()] * 4


def test_the_other_systems_still_lack_what_the_manual_says():
    assert without_wheel(mac(14, "arm64"), 13) == {"opencv-python-headless"}
    assert len(without_wheel(("win32", "ARM64", ["win_arm64"]), 13)) >= 5
    for system, minor in [(mac(15, "x86_64"), 13), (("linux", "x86_64", ["musllinux_1_2_x86_64"]), 13), (WINDOWS, 15)]:
        assert "onnxruntime" in without_wheel(system, minor)
