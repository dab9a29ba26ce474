"""HTTP against HTTPS on a real nginx."""

import grp
import os
import random
import ssl
import subprocess
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter

from phe_carbon.bench.trial import Trial
from phe_carbon.errors import UnavailableError
from phe_carbon.studies.common.programs import (
    LOOPBACK,
    find_program,
    free_port,
    program_version,
    start_server,
)

_PAGES = 20
_GROUP_NAMES = {"0x11ec": "X25519MLKEM768"}  # as nginx prints a group that has no short name
# One process, so that its CPU time is all of the server's. Tickets would skip the key exchange.
_CONFIGURATION = """
{user} daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; keepalive_requests 1000000;
    client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3;
    uwsgi_temp_path t4; scgi_temp_path t5;
    server {{ listen {address}; root site; {tls} }}
}}
"""
_TLS = """ssl_protocols TLSv1.3; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    ssl_ecdh_curve {group}; ssl_session_tickets off; add_header X-Group $ssl_curve;"""


class _Adapter(HTTPAdapter):
    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context
        super().__init__()

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, ssl_context=self._context, **options)

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The context verifies. The default would also load every public authority each time."""


class Site:
    libraries = ("requests",)

    def __init__(self, group: str | None, page_bytes: int = 0, folder: str | None = None) -> None:
        nginx, port, self._group = find_program("nginx"), free_port(), group
        self.programs = {
            "nginx": program_version(nginx, "-v"),
            "client-openssl": ssl.OPENSSL_VERSION.split()[1],
        }
        if group == "X25519MLKEM768" and ssl.OPENSSL_VERSION_INFO < (3, 5):
            raise UnavailableError("this Python's OpenSSL has no X25519MLKEM768")
        self._files = _lay_out(page_bytes, folder)
        self._origin = f"{'https' if group else 'http'}://{LOOPBACK}:{port}/"
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if group:
            _make_certificate()
            self.context.load_verify_locations("certificate.pem")
        if group == "X25519":  # or the client would prepare a hybrid share as well
            self.context.set_ecdh_curve(group)
        address = f"{LOOPBACK}:{port}{' ssl' if group else ''}"
        tls = _TLS.format(group=group) if group else ""
        # As root, nginx insists on naming an account, and its default group may not exist.
        user = "" if os.geteuid() else f"user root {grp.getgrgid(0).gr_name};"
        Path("nginx.conf").write_text(_CONFIGURATION.format(user=user, address=address, tls=tls))
        self.server = start_server(
            [nginx, "-p", os.getcwd(), "-c", "nginx.conf", "-e", "stderr"], port
        )

    def _connect(self) -> requests.Session:
        client = requests.Session()
        client.trust_env = False  # never through a proxy
        client.mount("https://", _Adapter(self.context))
        return client

    def fetch(self, size: int, keep_alive: bool) -> Trial:
        files = list(islice(cycle(self._files), size))
        urls = [self._origin + quote(os.fsencode(file.relative_to("site"))) for file in files]

        def run() -> tuple[list[int], set[str]]:
            client, digests, groups = self._connect(), [], set()
            for url in urls:
                response = client.get(url, timeout=30, allow_redirects=False)
                digests.append(_digest(response.content))
                groups.add(response.headers.get("X-Group", "none"))
                if not keep_alive:
                    client.close()
            client.close()
            return digests, {_GROUP_NAMES.get(group, group) for group in groups}

        expected = {file: _digest(file.read_bytes()) for file in set(files)}
        sent = sum(file.stat().st_size for file in files)
        return Trial(
            run,
            lambda got: got == ([expected[file] for file in files], {self._group or "none"}),
            facts=lambda got: {"bytes": sent, "group": min(got[1])},
            server_pids=(self.server.pid,),
        )


def _digest(body: bytes) -> int:
    # Hashing whole bodies would cost as much as TLS does, and so blur the comparison.
    return hash((len(body), body[:64], body[::1024], body[-64:]))


def _lay_out(page_bytes: int, folder: str | None) -> list[Path]:
    site = Path("site")
    if folder:
        site.symlink_to(folder)  # so that its name never enters the configuration
    else:
        site.mkdir()
        draw = random.Random(page_bytes)
        for page in range(_PAGES):
            text = draw.randbytes(int(page_bytes * draw.uniform(0.25, 0.75))).hex()
            (site / f"{page}.html").write_text(f"<!doctype html><title>{page}</title><p>{text}")
    files = sorted(islice((path for path in site.rglob("*") if path.is_file()), 1000))
    if not files:
        raise ValueError("the site's folder has no files")
    return files


def _make_certificate() -> None:
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = f"-subj /CN={LOOPBACK} -addext subjectAltName=IP:{LOOPBACK}"
    command = [
        find_program("openssl"),
        *f"{options} {names} -keyout key.pem -out certificate.pem".split(),
    ]
    subprocess.run(command, check=True, capture_output=True)
