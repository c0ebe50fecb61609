#!/bin/sh
# Installs the system packages and the Python environment. `setup.sh test` adds what the tests need.
set -eu
cd "$(dirname "$0")/.."
purpose=${1:-run}

debian_packages() {
    wanted="tesseract-ocr tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-osd poppler-utils python3-venv"
    if [ "$purpose" = test ]; then
        wanted="$wanted tesseract-ocr-fra tesseract-ocr-rus tesseract-ocr-ell tesseract-ocr-ara tesseract-ocr-heb"
        wanted="$wanted fonts-dejavu-core fonts-liberation chromium"
    fi
    missing=
    for package in $wanted; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

macos_packages() {
    if ! command -v brew >/dev/null; then
        echo "Install Homebrew first: https://brew.sh" >&2
        exit 1
    fi
    for formula in tesseract tesseract-lang poppler uv; do
        brew list "$formula" >/dev/null 2>&1 || brew install "$formula"
    done
    if [ "$purpose" = test ]; then
        [ -d "/Applications/Google Chrome.app" ] || brew install --cask google-chrome
        for cask in font-dejavu font-liberation; do
            brew list --cask "$cask" >/dev/null 2>&1 || brew install --cask "$cask"
        done
    fi
}

if [ "$(uname -sm)" = "Darwin x86_64" ]; then
    echo "dd-agents cannot be installed on an Intel Mac, or in a terminal under Rosetta: see docs/systems.md" >&2
    exit 1
elif [ -n "${WINDIR:-}" ] && [ "$(uname -s)" != Linux ]; then
    echo "On Windows, follow the commands in docs/systems.md." >&2
    exit 1
elif [ "$(uname)" = Darwin ]; then
    macos_packages
elif command -v apt-get >/dev/null; then
    debian_packages
else
    echo "This is neither Debian nor macOS: install Tesseract and poppler yourself." >&2
fi

if ! uv=$(command -v uv); then
    uv=.tools/bin/uv
    [ -x "$uv" ] || { python3 -m venv .tools && .tools/bin/pip install --quiet uv; }
fi
python=">=3.11,<3.15"  # those for which every locked library has a wheel
# A distribution's Python is built with optimisations that pyenv's lacks, and reads typed pages a seventh faster.
in_range='import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
if [ "$(uname)" = Linux ] && /usr/bin/python3 -c "$in_range" 2>/dev/null; then
    python=/usr/bin/python3
fi
if [ "$purpose" = test ]; then
    "$uv" sync --quiet --frozen --inexact --python "$python"
    # Microsoft's emulator of Azure storage. Its tests are skipped without it.
    if command -v npm >/dev/null && [ ! -x .tools/node_modules/.bin/azurite-blob ]; then
        npm install --silent --no-audit --no-fund --prefix .tools azurite@3.35 || echo "Azurite was not installed." >&2
    fi
else
    "$uv" sync --quiet --frozen --inexact --python "$python" --no-dev
fi
.venv/bin/python -m compileall -q src  # uv leaves out an editable project
