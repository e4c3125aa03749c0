"""Real Vault, MinIO, nginx and PgBouncer servers on loopback, none of which calls home."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2

from support.outside import missing, program
from support.server import eventually

VAULT_ROOT_TOKEN = "hidden-root-token"
MINIO_KEYS = {"AWS_ACCESS_KEY_ID": "hiddenkeyid", "AWS_SECRET_ACCESS_KEY": "hidden/secret+key"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def is_listening(port):
    with socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def running(folder, words, is_ready, **variables):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
    with (folder / "output").open("wb") as output:
        process = subprocess.Popen(
            words, env=environment, cwd=folder, stdout=output, stderr=subprocess.STDOUT
        )

        def has_started():
            assert process.poll() is None, (folder / "output").read_text()
            with suppress(OSError, httpx2.TransportError):
                return is_ready()

        try:
            eventually(has_started, 90)
            yield process
        finally:
            process.terminate()
            process.wait(30)


@contextmanager
def vault(folder):
    """Yields a client with the root token, and with the `unseal_key`. `secret/` is KV version 2."""
    address = f"127.0.0.1:{free_port()}"
    flags = [
        "-dev",
        "-dev-no-store-token",
        f"-dev-root-token-id={VAULT_ROOT_TOKEN}",
        f"-dev-listen-address={address}",
    ]
    headers = {"X-Vault-Token": VAULT_ROOT_TOKEN}
    with httpx2.Client(
        base_url=f"http://{address}/v1", headers=headers, trust_env=False, timeout=30
    ) as client:

        def is_ready():
            return "Unseal Key" in (folder / "output").read_text() and client.get("/secret/config").is_success

        with running(folder, [program("vault"), "server", *flags], is_ready):
            client.url = f"http://{address}"
            client.unseal_key = (folder / "output").read_text().split("Unseal Key: ")[1].split()[0]
            yield client


@contextmanager
def minio(folder):
    """Yields its URL."""
    address = f"127.0.0.1:{free_port()}"
    settings = {f"MINIO_{name}": "off" for name in ("UPDATE", "BROWSER", "CALLHOME_ENABLE")}
    settings |= dict(zip(("MINIO_ROOT_USER", "MINIO_ROOT_PASSWORD"), MINIO_KEYS.values(), strict=True))
    words = [program("minio"), "server", "--quiet", "--address", address, str(folder / "data")]

    def is_ready():
        return httpx2.get(f"http://{address}/minio/health/cluster", trust_env=False).is_success

    with running(folder, words, is_ready, MINIO_CI_CD="on", **settings):
        yield f"http://{address}"


@contextmanager
def nginx(folder, port, certificate, directives):
    """Yields its URL. It serves HTTPS, with these directives in its one `server` block."""
    temporary = " ".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"""user root; daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ access_log off; {temporary}
          server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {certificate};
            {directives}
          }}
        }}"""
    )
    words = [program("nginx"), "-p", str(folder), "-e", "stderr", "-c", str(folder / "nginx.conf")]
    with running(folder, words, partial(is_listening, port)):
        yield f"https://127.0.0.1:{port}"


def nginx_demanding_certificates(folder, own, authority, upstream_url):
    """It passes the client's name on in the header X-Client."""
    directives = f"""ssl_client_certificate {authority}; ssl_verify_client on; ssl_verify_depth 2;
        location / {{ proxy_pass {upstream_url}; proxy_set_header X-Client $ssl_client_s_dn; }}"""
    return nginx(folder, free_port(), own, directives)


@contextmanager
def pgbouncer(postgres):
    """Yields its port. It is in transaction mode, with few connections, and keeps no prepared statement."""
    port, path = free_port(), f"{os.environ['PATH']}:/usr/sbin"
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home)).chmod(0o755)
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=toolcrib\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
            "server_reset_query = DISCARD ALL\nserver_reset_query_always = 1\n"
        )
        words = [
            shutil.which("pgbouncer", path=path) or missing("pgbouncer is not installed"),
            "pgbouncer.ini",
        ]
        with running(folder, words + ["-u", "nobody"] * (os.geteuid() == 0), partial(is_listening, port)):
            yield port
