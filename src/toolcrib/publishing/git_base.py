"""The files as they were at a git commit, and their review against today's. It needs no store and no network."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from toolcrib.core.errors import DefinitionError, Problem, UsageError
from toolcrib.core.principal import as_owner
from toolcrib.policy.authoring import narrowed
from toolcrib.review.catalogs import review, without_repeats
from toolcrib.review.change import Change
from toolcrib.workspace.compiler import Compiled, compile_folder, open_folder
from toolcrib.workspace.environments import overrides_of


def _git(folder: Path, *words: str, **variables: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words],
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise UsageError("--base needs git, which is not installed.") from None
    if done.returncode:
        raise UsageError(f"git could not read {folder}: {done.stderr.strip() or 'it gave no reason'}")
    return done.stdout.rstrip("\n")


@contextmanager
def _checked_out(root: Path, ref: str) -> Iterator[Path]:
    """The workspace in a copy of the whole commit, since it may refer to files outside its own folder."""
    top, inside = Path(_git(root, "rev-parse", "--show-toplevel")), _git(root, "rev-parse", "--show-prefix")
    try:
        commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    except UsageError:
        raise UsageError(
            f"git has no commit {ref!r} here. Check the name with `git branch --all`. If the repository is new, "
            "commit the files first. If it is a shallow clone, fetch the commit, as in `git fetch origin main`."
        ) from None
    with TemporaryDirectory(prefix="toolcrib-base-") as scratch:
        index = str(Path(scratch, "index"))  # so that the repository's own stays untouched
        _git(top, "-c", "core.sparseCheckout=false", "read-tree", commit, GIT_INDEX_FILE=index)
        _git(
            top,
            "checkout-index",
            "--all",
            f"--prefix={Path(scratch, 'files').as_posix()}/",
            GIT_INDEX_FILE=index,
        )
        yield Path(scratch, "files", inside)


def _catalogs(root: Path, environments: Iterable[str | None]) -> Iterator[Compiled]:
    """Where these files lack an environment, it would have been the plain catalog."""
    folder, settings = open_folder(root)
    plain = cache(lambda: compile_folder(folder, settings))
    return (
        compile_folder(folder, settings, environment=name) if name in settings.environments else plain()
        for name in environments
    )


def review_against(
    root: Path, ref: str, environment: str | None, toolkit: str | None = None
) -> tuple[list[Change], list[Problem]]:
    """With no `environment`, every one is reviewed."""
    known = open_folder(root)[1].environments
    overrides_of(environment, known)
    with _checked_out(root, ref) as base:
        try:
            earlier = [] if environment else open_folder(base)[1].environments
            names = [environment] if environment else [None, *known]
            before = list(_catalogs(base, names))
        except DefinitionError as error:
            raise DefinitionError(
                f"The files at {ref} cannot be compiled, so there is nothing to compare with.",
                *error.problems,
            ) from error
    after = list(_catalogs(root, names))
    found = [
        review(*(narrowed(each.catalog, as_owner(), toolkit) for each in pair))
        for pair in zip(before, after, strict=True)
    ]
    found[0] += [
        Change.of(f"environment {name}", ("breaking", "environment removed"))
        for name in earlier
        if name not in known
    ]
    return without_repeats(found[0], dict(zip(map(str, names[1:]), found[1:], strict=True))), after[
        0
    ].warnings
