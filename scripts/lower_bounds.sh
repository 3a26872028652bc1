#!/usr/bin/env bash
# Run the tests with the oldest libraries that pyproject.toml allows. It needs uv. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export VIRTUAL_ENV="$scratch/venv"

# The oldest Python that cbir supports, since old releases have no wheels for later ones.
uv venv --python 3.11 "$VIRTUAL_ENV"
uv pip install --resolution lowest-direct --only-binary :all: --requirements pyproject.toml --extra cluster
# The test tools have no bounds, so they come at their newest. The constraint keeps the libraries as they are.
uv pip freeze >"$scratch/lowest.txt"
uv pip install --constraints "$scratch/lowest.txt" --editable ".[dev]"

"$VIRTUAL_ENV/bin/python" -m pytest "$@"
