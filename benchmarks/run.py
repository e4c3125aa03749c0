"""Runs benchmarks. To add one, write `bench_NAME.py` here with a `measure()` that yields `Figure`s."""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))  # for `support`, which starts servers and databases


def main(names):
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if unknown := [name for name in names if name not in known]:
        print(f"No benchmark is named {unknown[0]}. Choose from: {', '.join(known)}.", file=sys.stderr)
        return 2
    missed = False
    for name in names or known:
        module = importlib.import_module(f"bench_{name}")
        print(f"\n{name}: {module.__doc__}", flush=True)
        for figure in module.measure():
            print(f"  {figure}", flush=True)
            missed |= not figure.is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
