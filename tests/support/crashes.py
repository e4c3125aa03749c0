"""Killing servers and syncs at random moments, and counting what was lost. Tests and benchmarks share it."""

import itertools
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx2
from sqlalchemy import event

from support.server import command, environment, eventually, running_server, write_files
from toolcrib.app.app import App
from toolcrib.core.principal import as_owner


@contextmanager
def repeating(work, threads=6):
    """Calls `work` again and again, side by side, while the block runs."""
    done = threading.Event()

    def repeat():
        while not done.is_set():
            work()

    running = [threading.Thread(target=repeat) for _ in range(threads)]
    for thread in running:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in running:
            thread.join()


def kill_under_load(root, upstream, env, times):
    """Writes go on while the server is killed. Those left without a reply are repeated on the next one."""
    tool = (
        f"{{description: Write., parameters: [{{name: n, type: integer}}], api: POST {upstream.url}/writes}}"
    )
    write_files(root, {"tools/write.yaml": f"tools:\n  write: {tool}\n", "toolcrib.yaml": "timeout: 1\n"})
    command(root, "sync", env=env)
    key = command(root, "key", "create", "load", env=env).stdout.strip()
    numbers, chance, acknowledged, unanswered = itertools.count(), random.Random(1), [], []

    def write(client, number):
        try:
            headers = {"idempotency-key": str(number)}
            reply = client.post(
                "/tools/execute/write", json={"arguments": {"n": number}}, headers=headers
            ).json()
            acknowledged.extend([reply["log_id"]] if reply.get("successful") else [])
        except httpx2.TransportError:
            unanswered.append(number)
            time.sleep(0.05)

    for turn in range(times + 1):
        with running_server(root, env=env) as server:
            client, repeats = server.rest(key), [unanswered.pop() for _ in range(len(unanswered))]
            for number in repeats:
                write(client, number)
            if turn == times:
                lost = sum(client.get(f"/logs/{id}").status_code != 200 for id in acknowledged)
                break
            enough = len(acknowledged) + chance.randrange(20, 60)
            with repeating(lambda client=client: write(client, next(numbers))):
                eventually(lambda enough=enough: len(acknowledged) > enough, 60)
                server.process.kill()
                server.process.wait()
    twice = sum(count > 1 for count in Counter(seen.json["n"] for seen in upstream.seen).values())
    return {"acknowledged": len(acknowledged), "lost": lost, "twice": twice}


def kill_during_sync(root, env, times, toolkits=30):
    """For each sync that was killed, the editions that the published catalog then held."""

    def write_edition(edition):
        template = (
            "toolkits: {kit%d: {base_url: 'http://127.0.0.1:9'}}\n"
            "tools: {tool%d: {toolkit: kit%d, description: Edition %d, api: GET /}}\n"
        )
        write_files(root, {f"tools/kit{n}.yaml": template % (n, n, n, edition) for n in range(toolkits)})

    def start_sync():
        """It comes back once the sync has begun to write to the store."""
        script = f"from support.crashes import announced_sync; announced_sync({str(root)!r})"
        paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = subprocess.Popen(
            [sys.executable, "-c", script], env=environment(paths | env), stdout=subprocess.PIPE
        )
        process.stdout.readline()
        return process

    write_edition(0)
    with start_sync() as process:
        began = time.monotonic()
        process.stdout.readline()
        seconds = time.monotonic() - began
    found = []
    for edition in range(1, times + 1):
        write_edition(edition)
        with start_sync() as process:
            time.sleep(seconds * 1.5 * edition / (times + 1))
            process.kill()
        with patch.dict(os.environ, env):
            app = App(root, published=True)
            found.append(Counter(tool.description for tool in app.catalog.view().values()))
            app._parts.database.close()
    command(root, "sync", env=env)
    return found


def announced_sync(root):
    """Prints a line at the first INSERT, and one at the end."""
    app, inserts = App(Path(root)), itertools.count()

    @event.listens_for(app._parts.database.engine, "before_cursor_execute")
    def announce(connection, cursor, statement, *_):
        if statement.startswith("INSERT") and not next(inserts):
            print(flush=True)

    app.workspace.sync(as_owner())
    print(flush=True)
