"""What the command does only on a terminal."""

import os
import pty
import subprocess
from contextlib import contextmanager

from support.server import TOOLCRIB, environment


class Screen:
    def __init__(self, descriptor):
        self._descriptor, self._shown = descriptor, ""

    def wait_for(self, text):
        while text not in self._shown:
            self._shown += os.read(self._descriptor, 65536).decode(errors="replace")

    def type(self, text):
        os.write(self._descriptor, text.encode())


@contextmanager
def on_a_terminal(workspace, *words, **streams):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs) | streams
    arguments = [TOOLCRIB, "-w", workspace.root, *words]
    with subprocess.Popen(arguments, env=environment({"TERM": "xterm"}), **streams) as process:
        os.close(theirs)
        try:
            yield process, Screen(ours)
        finally:
            process.kill()
            os.close(ours)


def test_a_batch_shows_its_progress_beside_its_results(shop):
    shop.tools(ping={"toolkit": "shop", "api": "GET /ping"}).write({"calls.jsonl": "{}\n" * 3})
    words = ("call", "ping", "--batch", shop.root / "calls.jsonl")
    with on_a_terminal(shop, *words, stdout=subprocess.PIPE) as (process, screen):
        screen.wait_for("3/3")
        assert len(process.stdout.readlines()) == 3


def test_monitor_shows_another_processes_call_as_it_happens(shop):
    shop.tools(ping={"toolkit": "shop", "api": "GET /ping"})
    with on_a_terminal(shop, "monitor") as (process, screen):
        screen.wait_for("No calls since")
        shop.run("call", "ping")
        screen.wait_for("ping")
        assert process.poll() is None


def test_the_demo_ends_by_offering_the_portal(workspace):
    with on_a_terminal(workspace, "demo") as (process, screen):
        screen.wait_for("Open this workspace in the portal")
        screen.type("n\n")
        assert process.wait() == 0
