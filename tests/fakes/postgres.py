"""A throwaway PostgreSQL server, which listens only on a socket in a folder of its own.

with Cluster() as cluster, cluster.database() as url:
    ...
"""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import asyncpg
import psutil

from bot.config.database import DatabaseSettings
from bot.store.opening import open_database

QUICK = {"fsync": "off", "full_page_writes": "off", "shared_buffers": "64MB", "autovacuum": "off"}


def server_programs():
    """Return the folder of PostgreSQL's server programs, or None. Debian keeps it off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (debian[-1] if debian else None)
    return found and Path(found).resolve().parent


class Cluster:
    """`durable` leaves the server's own defaults in place, fsync among them."""

    def __init__(self, *, durable=False):
        self._options = {} if durable else QUICK
        self._names = (f"test_{number}" for number in count())
        self._has_template = False
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="wellkept-pg-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        options = ["--no-sync", "--auth=trust", "--username=wellkept", "-E", "UTF8", "--locale=C"]
        assert self._launch("initdb", *options).wait() == 0, self._log()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self):
        options = self._options | {"listen_addresses": "", "unix_socket_directories": self.folder}
        self._server = self._launch("postgres", *(f"--{k}={v}" for k, v in options.items()))
        deadline = time.monotonic() + 120
        while True:
            try:
                return self.execute("SELECT 1")
            except (OSError, asyncpg.CannotConnectNowError):
                assert self._server.poll() is None, self._log()
                assert time.monotonic() < deadline, self._log()
                time.sleep(0.05)

    def stop(self, how=signal.SIGINT):
        """SIGINT is a fast shutdown. SIGQUIT is as a crash, with recovery at the next start."""
        self._server.send_signal(how)
        self._server.wait()

    @contextmanager
    def disk_full(self):
        """Fail every write to a file. The server gives up, and is started again afterwards."""
        server = psutil.Process(self._server.pid)
        for process in (server, *server.children()):
            limit = ["prlimit", "--fsize=0", f"--pid={process.pid}"]
            subprocess.run(limit, user=self._user, capture_output=True, check=process is server)
        try:
            yield
        finally:
            self.stop(signal.SIGQUIT)
            self.start()

    def url(self, name):
        return f"postgresql://wellkept@/{name}?host={self.folder}"

    def execute(self, sql):
        async def run():
            connection = await asyncpg.connect(self.url("postgres"))
            try:
                await connection.execute(sql)
            finally:
                await connection.close()

        _in_a_loop_of_its_own(run())

    @contextmanager
    def database(self, *, migrated=True):
        """Lend a new database's URL. Copying a template is quicker than migrating."""
        name = next(self._names)
        template = self._template() if migrated else "template0"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _template(self):
        async def migrate():
            async with open_database(DatabaseSettings(url=self.url("migrated")), self.folder):
                pass

        if not self._has_template:
            self.execute("CREATE DATABASE migrated")
            _in_a_loop_of_its_own(migrate())
            self._has_template = True
        return "migrated"

    def _launch(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [server_programs() / program, "-D", self.folder / "data", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                user=self._user,
            )

    def _log(self):
        return (self.folder / "log").read_text()[-2000:]


def _in_a_loop_of_its_own(work):
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, work).result()
