"""Node and the npm packages in tests/node/package.json."""

from pathlib import Path

from support.outside import missing, program

NODE_FOLDER = Path(__file__).resolve().parents[1] / "node"


def node_with(package):
    """The path of `node`, once the package is known to be installed."""
    if not (NODE_FOLDER / "node_modules" / package).is_dir():
        missing(f"{package} is absent: npm install --no-package-lock --prefix tests/node")
    return program("node")
