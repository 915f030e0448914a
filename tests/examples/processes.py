"""Starts, watches and stops the examples' processes. A test's first argument is the libraries to preload."""

import contextlib
import io
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE = 120  # seconds; only a failing test waits this long
HOUR, DAY, YEAR = 3600, 86_400, 31_536_000


def wait_for(what, condition):
    """The first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


def load_fixture(name, database_path):
    """Creates a database from an SQL dump in fixtures/."""
    with contextlib.closing(sqlite3.connect(database_path)) as database:
        database.executescript((Path(__file__).parent / "fixtures" / name).read_text())


class Process:
    """A child whose output goes to a file, so that it never blocks on it."""

    def __init__(self, command, log, env=None):
        self.name = log.name
        with log.open("w") as out:
            self.child = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=out,
                                          stderr=subprocess.STDOUT, text=True, env={**os.environ, **(env or {})})
        self.log = log.open()
        self.partial = ""
        self.lines = []
        self.by_word = {}

    def say(self, *lines):
        self.child.stdin.write("".join(line + "\n" for line in lines))
        self.child.stdin.flush()

    def logged(self, word):
        """The rest of each line so far that starts with this word."""
        *complete, self.partial = (self.partial + self.log.read()).split("\n")
        self.lines += complete
        for line in complete:
            first, _, rest = line.partition(" ")
            self.by_word.setdefault(first, []).append(rest)
        return self.by_word.get(word, [])

    def nth(self, word, n):
        """Waits for the nth such line, counting from 1."""
        def arrived():
            ended = self.child.poll() is not None
            if len(self.logged(word)) >= n:
                return True
            if ended:
                raise RuntimeError(f"{self.name} ended with {self.child.returncode}: {self.lines[-5:]}")
            return False

        wait_for(f"{self.name} to log '{word}' {n} times", arrived)
        return self.by_word[word][n - 1]

    def finish(self):
        """Ends its input, and gives its exit status."""
        self.child.stdin.close()
        return self.child.wait(PATIENCE)

    def close(self):
        """Kills it."""
        self.child.kill()
        self.child.wait()
        self.log.close()
        self.child.stdin.close()
        remove_leftovers(self.child)


def remove_leftovers(child):
    """libfaketime removes these only on a clean exit."""
    for leftover in ("faketime_shm", "sem.faketime_sem"):
        Path(f"/dev/shm/{leftover}_{child.pid}").unlink(missing_ok=True)


class Machine:
    """A folder, with a wall, an uptime and a boot id that can change under a process. Times are in seconds."""

    def __init__(self, folder, wall):
        folder.mkdir()
        self.folder, self.wall = folder, 0
        self.env = {"LD_PRELOAD": sys.argv[1], "MACHINE": str(folder), "FAKETIME_TIMESTAMP_FILE": str(folder / "wall"),
                    "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}  # The last spares the uptime too.
        self.reboot(wall)

    def write(self, name, text):
        (self.folder / "next").write_text(f"{text}\n")
        (self.folder / "next").replace(self.folder / name)

    def advance(self, wall, uptime=0):
        self.wall += wall
        self.uptime += uptime
        self.write("wall", f"{self.wall:+}")
        self.write("uptime", self.uptime)

    def set_wall(self, reading):
        self.advance(round(reading - self.now()))

    def reboot(self, wall):
        self.write("boot", uuid.uuid4())
        self.uptime = -int(time.clock_gettime(time.CLOCK_BOOTTIME))
        self.set_wall(wall)

    def now(self):
        return time.time() + self.wall


class Case(unittest.TestCase):
    """Has a folder, and a loopback port that stays reserved while no server listens on it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        reservation = self.closing(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        self.address = reservation.getsockname()
        self.machines = []

    def closing(self, resource):
        self.addCleanup(resource.close)
        return resource

    def machine(self, wall):
        self.machines.append(Machine(self.folder / str(len(self.machines)), wall))
        return self.machines[-1]

    def elapse(self, seconds):
        for machine in self.machines:
            machine.advance(seconds, seconds)

    def start(self, *command, env=None):
        return self.closing(Process(command, self.folder / f"{Path(command[0]).name}-{uuid.uuid4()}", env))

    def assert_fails(self, cause, *command):
        done = subprocess.run(command, cwd=self.folder, input=b"", capture_output=True, timeout=PATIENCE)
        self.assertEqual(done.returncode, 1, command)
        self.assertRegex(done.stderr.decode(), cause)


def run_side_by_side(cases):
    """Runs the cases whose names contain $ONLY, and exits."""
    def passes(case):
        report = io.StringIO()
        passed = unittest.TextTestRunner(report).run(case).wasSuccessful()
        sys.stdout.write(f"ok {case.id()}\n" if passed else report.getvalue())
        return passed

    chosen = [case for case in unittest.TestLoader().loadTestsFromTestCase(cases) if os.getenv("ONLY", "") in case.id()]
    with ThreadPoolExecutor(4) as pool:
        sys.exit(0 if chosen and all(list(pool.map(passes, chosen))) else 1)
