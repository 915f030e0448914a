"""Runs the sync example as real processes.

usage: sync.py PRELOAD HLC_SYNC HLC_SYNC_SERVER
"""

import contextlib
import http.client
import http.server
import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

from processes import DAY, HOUR, YEAR, Case, load_fixture, remove_leftovers, run_side_by_side

CLIENT, SERVER = sys.argv[2:4]
SEED = int(os.getenv("HLC_SEED", "1"))
POISON = "999999999999999-0000-CCCCCCCC"
FIXTURE_TIME = 1_780_000_000  # The true time at which the scenario in fixtures/sync-*-0.4.0.sql began.


def sql(machine, statement, *values):
    with contextlib.closing(sqlite3.connect(machine.folder / "db")) as db, db:
        return db.execute(statement, values).fetchall()


def copy_database(source, target):
    with contextlib.closing(sqlite3.connect(source)) as old, contextlib.closing(sqlite3.connect(target)) as new:
        old.backup(new)


def make_write(key, text, timestamp, write_id=None):
    return {"write_id": write_id, "record": {"id": key, "text": text, "timestamp": timestamp}}


class Sync(Case):
    def setUp(self):
        super().setUp()
        self.host, self.a, self.b = (self.machine(time.time()) for _ in range(3))
        self.url = "http://%s:%d" % self.address
        self.server, self.expected = None, {}
        self.restart_server()

    def restart_server(self, kill_at=0):
        if self.server:
            self.server.close()
        env = {**self.host.env, "KILL_AT_SYNC": str(kill_at)}
        self.server = self.start(SERVER, self.host.folder / "db", self.address[1], env=env)
        self.server.nth("listening", 1)

    def attempt(self, device, *words, kill_at=0):
        """The exit status, and the output with the warnings."""
        with subprocess.Popen([CLIENT, device.folder / "db", *words], env={**device.env, "KILL_AT_SYNC": str(kill_at)},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as child:
            output = child.stdout.read()
        remove_leftovers(child)
        return child.returncode, output

    def do(self, device, *words):
        status, output = self.attempt(device, *words)
        self.assertEqual(status, 0, output)
        return output

    def put(self, device, key, text):
        """A write that is truly later than all before it. No text means a deletion."""
        self.do(device, *(("delete", key) if text is None else ("put", key, text)))
        self.expected[key] = text

    def sync(self, *devices):
        return "".join(self.do(device, "sync", self.url) for device in devices)

    def items(self, device):
        return list(json.loads("{%s}" % ",".join(self.do(device, "list").split("\n")[:-1])).items())

    def assert_last_writes_win(self, *devices):
        devices = devices or (self.b, self.a)
        self.sync(*devices, *devices)
        for device in devices:
            self.assertEqual(self.items(device), sorted(item for item in self.expected.items() if item[1] is not None))

    def post(self, path, body):
        with contextlib.closing(http.client.HTTPConnection(*self.address)) as connection:
            connection.request("POST", path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            return reply.status, reply.getheader("Date"), reply.read()

    def sync_through(self, device, path, meddle):
        """Syncs through a relay that passes the server's replies for `path` to `meddle`, which may give others."""
        test = self

        class Relay(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                reply = test.post(self.path, self.rfile.read(int(self.headers["Content-Length"])))
                status, date, body = self.path == path and meddle(*reply) or reply
                with contextlib.suppress(ConnectionError):
                    self.wfile.write(f"HTTP/1.1 {status} Relayed\r\nDate: {date}\r\n\r\n".encode() + body)

        with http.server.HTTPServer(("127.0.0.1", 0), Relay) as relay:
            threading.Thread(target=relay.serve_forever, args=[0.01]).start()
            outcome = self.attempt(device, "sync", f"http://127.0.0.1:{relay.server_port}")
            relay.shutdown()
            return outcome

    def sync_with_date(self, device, date, age=None):
        """Returns the exit status and the output of a sync whose /time response has these Date and Age headers."""
        headers = date if age is None else f"{date}\r\nAge: {age}"
        return self.sync_through(device, "/time", lambda *_: (200, headers, b""))

    def assert_timestamp_near(self, key, expected_seconds):
        [(timestamp,)] = sql(self.host, "SELECT timestamp FROM items WHERE id = ?", key)
        self.assertAlmostEqual(int(timestamp[:15]) / 1000, expected_seconds, delta=60)

    def back_up_drafts(self, *keys):
        """Writes `keys` on A while its system clock is 24 h fast, and backs A up before it syncs."""
        self.sync(self.a)
        self.elapse(HOUR)
        self.a.reboot(self.host.now() + DAY)
        for key in keys:
            self.put(self.a, key, "backed up")
        copy_database(self.a.folder / "db", self.folder / "backup")
        self.elapse(60)

    def restore_drafts(self, delay=2 * DAY):
        """Restores A on a correct system clock. After 24 h, its drafts' system times are plausible."""
        self.elapse(delay)
        self.a.reboot(self.host.now())
        copy_database(self.folder / "backup", self.a.folder / "db")

    def contested_write(self):
        """A writes two items. B, whose clocks are right, writes one a minute earlier and the other a minute later."""
        won, lost = f"won {len(self.expected)}", f"lost {len(self.expected)}"
        self.put(self.b, won, "earlier")
        self.elapse(60)
        self.put(self.a, won, "A")
        self.put(self.a, lost, "A")
        self.elapse(60)
        self.put(self.b, lost, "later")

    def test_a_wall_that_is_an_hour_off_is_reported_and_corrected_after_a_reboot_too(self):
        for error, warning in (HOUR, r"3\d\d\d s ahead"), (-HOUR, r"3\d\d\d s behind"):
            self.a.reboot(self.host.now() + error)
            self.assertRegex(self.sync(self.a), warning)
            self.contested_write()
            self.a.reboot(self.a.now())
            self.contested_write()
            self.assert_last_writes_win()
        self.assertEqual(self.sync(self.b), "")

    def test_a_record_from_the_future_is_set_aside_until_its_time_comes(self):
        self.host.advance(8 * HOUR)  # A has never heard the server, so it believes this.
        self.put(self.a, "early", "A")
        self.sync(self.a)
        self.host.advance(-8 * HOUR)
        self.put(self.b, "other", "B")
        for _ in range(2):
            self.assertIn('quarantined "early"', self.sync(self.b))
        self.assertEqual(self.items(self.b), [("other", "B")])
        self.elapse(8 * HOUR)
        self.assert_last_writes_win()

    def test_refused_records_hold_up_no_others(self):
        bad = {f"bad {n}": POISON for n in range(150)} | {"malformed": "soon", "x" * 257: "0" * 15 + "-0000-00000001"}
        writes = [make_write(key, "", stamp) for key, stamp in bad.items()]
        reply = json.loads(self.post("/sync", json.dumps({"cursor": "", "writes": writes}))[2])
        self.assertEqual(([bool(error) for error in reply["errors"]], reply["records"]), ([True] * len(bad), []))
        self.put(self.a, "good", "A")
        for key, stamp in bad.items():
            sql(self.host, "INSERT INTO items(id, text, timestamp) VALUES (?, '', ?)", key, stamp)
            sql(self.a, "INSERT INTO outbox(id, timestamp) VALUES (?, ?)", key, stamp)
        for _ in range(2):  # Each sync tries them again.
            warnings = self.sync(self.a)
            self.assertEqual((warnings.count("server rejected"), warnings.count("quarantined")), (len(bad), len(bad)))
        self.put(self.b, "good", "B")
        self.assert_last_writes_win()

    def test_another_process_writes_in_the_middle_of_a_sync(self):
        def meddle(*_):
            if self.expected["x"] == "B":
                self.put(self.a, "x", "second")
                self.put(self.a, "x", "third")

        self.put(self.a, "x", "first")
        self.elapse(60)
        self.put(self.b, "x", "B")
        self.sync(self.b)
        self.elapse(60)
        self.assertEqual(self.sync_through(self.a, "/sync", meddle), (0, ""))
        self.assert_last_writes_win()

    def test_a_late_reply_does_not_hide_a_restore_that_undid_a_later_sync(self):
        def meddle(*_):
            if "later" not in self.expected:
                copy_database(self.host.folder / "db", self.folder / "backup")
                self.put(self.a, "later", "A")
                self.sync(self.a)
                copy_database(self.folder / "backup", self.host.folder / "db")

        self.put(self.a, "earlier", "A")
        self.assertIn("restored", self.sync_through(self.a, "/sync", meddle)[1])
        self.assert_last_writes_win()

    def test_many_processes_write_pages_of_the_longest_records(self):
        def write(n):
            self.put(self.a, f"{n:\1>256}", "\2" * 4096)
            self.sync(*[self.a] * (n % 3 == 0 and n < 30))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, range(150)))
        self.assert_last_writes_win(self.a, self.b)

    def test_a_kill_at_each_sync_to_disk_loses_nothing(self):
        self.a.advance(YEAR)
        for n in itertools.count(1):
            self.contested_write()
            self.sync(self.b)
            status, _ = self.attempt(self.a, "sync", self.url, kill_at=n)
            self.assert_last_writes_win()
            if status != -signal.SIGKILL:
                break
        self.assertGreater(n, 6)

    def test_a_restored_server_that_has_since_passed_the_cursor(self):
        self.put(self.a, "deleted", "A")
        self.sync(self.a)
        copy_database(self.host.folder / "db", self.folder / "backup")
        self.put(self.a, "deleted", None)
        self.put(self.a, "forgotten", "A")
        self.sync(self.a)
        copy_database(self.folder / "backup", self.host.folder / "db")
        for n in range(5):
            self.put(self.b, f"new {n}", "B")
            self.sync(self.b)
        self.assertIn("restored", self.sync(self.a))
        self.assert_last_writes_win()

    def test_clones_that_give_two_texts_one_stamp_converge(self):
        ahead = f"{int(1000 * self.host.now()) + 280_000:015}-0000-0000000c"  # It makes both use only the counter.
        self.post("/sync", json.dumps({"cursor": "", "writes": [make_write("ahead", None, ahead)]}))
        self.sync(self.a)
        shutil.copy(self.a.folder / "db", self.b.folder / "db")
        for key, lesser, greater in ("x", self.a, self.b), ("y", self.b, self.a):
            self.put(lesser, key, None)
            self.put(greater, key, "kept")
        self.assert_last_writes_win()
        self.assertEqual(sql(self.host, "SELECT substr(timestamp, 1, 20) FROM items WHERE text NOTNULL ORDER BY id"),
                         [(ahead[:19] + "1",), (ahead[:19] + "2",)])

    def test_random_kills_restores_and_clones(self):
        print("seed", SEED)
        rng, devices, backup = random.Random(SEED), [self.a, self.b], self.folder / "backup"
        copy_database(self.host.folder / "db", backup)
        for step in range(250):
            self.elapse(60)
            device, action = rng.choice(devices), rng.randrange(16)
            if action < 6:
                self.put(device, f"item {rng.randrange(30)}", rng.choice([None, f"{step}", f"{step}"]))
            elif action < 12:
                self.attempt(device, "sync", self.url, kill_at=rng.randrange(16))
            elif action == 12:
                copy_database(*rng.sample([backup, self.host.folder / "db"], 2))
            elif action == 13:
                sql(self.host, "SELECT * FROM items")  # This undoes a killed commit, so that the start syncs nothing.
                self.restart_server(kill_at=rng.randrange(30))
            elif action == 14 and len(devices) < 5:
                devices.append(self.machine(device.now()))  # It is a copy of the running machine, with its boot.
                devices[-1].advance(0, device.uptime - devices[-1].uptime)
                shutil.copy(device.folder / "boot", devices[-1].folder)
                copy_database(device.folder / "db", devices[-1].folder / "db")
        self.restart_server()
        self.assert_last_writes_win(*devices)

    def test_a_commit_asks_the_drive_to_empty_its_cache(self):
        self.do(self.a, "list")
        sql(self.a, "CREATE TRIGGER spy AFTER INSERT ON outbox BEGIN "
                    "UPDATE outbox SET text = (SELECT * FROM pragma_fullfsync); END")
        self.put(self.a, "fullfsync", "")
        self.assertEqual(self.items(self.a), [("fullfsync", "1")])

    def test_the_time_is_taken_from_each_form_of_date(self):
        for date in ("Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994",
                     "sun, 06 nov 1994 08:49:37 gmt", "Sun, 06 Nov 1994 08:49:37 UTC",
                     "Sun, 06 Nov 1994 10:49:37 +0200", "Sat, 05 Nov 1994 23:19:37 -0930"):
            device = self.machine(10)
            self.put(device, date, "")
            self.assertEqual(self.sync_with_date(device, date)[0], 0, date)
            self.assert_timestamp_near(date, 784_111_777)

    def test_a_date_in_another_time_zone_is_not_read_as_gmt(self):
        self.put(self.a, "kept", "A")
        for date in ("Mon, 04 Jan 2027 08:00:00 PST", "Mon, 04 Jan 2027 08:00:00 GMT+0200", "Mon, 04 Jan 2027 08:00:00",
                     "Monday, 04-Jan-27 08:00:00 PST", "Mon Jan  4 08:00:00 2027 PST", "Mon Jan  4 08:00:00 PST 2027"):
            status, output = self.sync_with_date(self.a, date)
            self.assertEqual(status, 1, date)
            self.assertIn(f'Date header "{date}"', output)
        self.assert_last_writes_win()

    def test_the_age_of_a_cached_response_is_added_to_its_date(self):
        for age, age_seconds in ("0", 0), ("7200", 7200), ("600, 30", 600):
            device = self.machine(10)
            self.put(device, age, "")
            date = formatdate(self.host.now() - age_seconds, usegmt=True)
            self.assertEqual(self.sync_with_date(device, date, age)[0], 0, age)
            self.assert_timestamp_near(age, self.host.now())

    def test_an_invalid_age_is_rejected(self):
        for age in "-1", "1.5", "1h", "2147483648", "9" * 30:
            status, output = self.sync_with_date(self.a, formatdate(self.host.now(), usegmt=True), age)
            self.assertEqual(status, 1, age)
            self.assertIn(f'Age header "{age}"', output)

    def test_a_device_in_holdover_takes_the_time_before_it_merges(self):
        self.put(self.a, "x", "A")
        self.sync(self.a)
        self.elapse(10 * DAY)  # For its first 5 minutes, holdover accepts at most one day.
        self.put(self.b, "x", "B")
        self.sync(self.b)
        self.a.reboot(self.host.now() - 66 * DAY)
        self.put(self.a, "y", "A")
        self.assertNotIn("quarantined", self.sync(self.a))
        self.assertEqual(self.items(self.a), [("x", "B"), ("y", "A")])
        self.assert_timestamp_near("y", self.host.now())

    def test_a_record_is_retried_until_a_paused_device_accepts_the_servers_time(self):
        self.sync(self.a)
        for machine in self.host, self.b:  # A's system clock and uptime both miss these two hours.
            machine.advance(2 * HOUR, 2 * HOUR)
        self.put(self.b, "x", "B")
        self.sync(self.b)
        self.assertRegex(self.sync(self.a), '(?s)rejected as an outlier.*quarantined "x"')
        self.elapse(HOUR + 60)
        self.assertNotRegex(self.sync(self.a), "outlier|quarantined")
        self.assertEqual(self.items(self.a), [("x", "B")])

    def test_a_restored_draft_does_not_overwrite_a_newer_edit(self):
        self.back_up_drafts("edited", "deleted", "unchanged")
        self.sync(self.a)
        self.elapse(HOUR)
        self.put(self.b, "edited", "B")
        self.put(self.b, "deleted", None)
        self.sync(self.b)
        self.restore_drafts()
        self.put(self.a, "written after the restore", "A")
        self.assert_last_writes_win()

    def test_a_restored_draft_that_was_replaced_before_its_first_sync_does_not_return(self):
        self.back_up_drafts("x")
        self.put(self.a, "x", "replaced")
        self.sync(self.a)
        self.restore_drafts()
        self.assert_last_writes_win()

    def test_a_restored_draft_that_lost_at_its_first_sync_loses_again(self):
        keys = [f"item {n}" for n in range(120)]  # More than one page, so that pulls overtake pushes.
        self.back_up_drafts(*keys)
        for key in reversed(keys):
            self.put(self.b, key, "B")
        self.sync(self.b, self.a)
        self.restore_drafts()
        self.assert_last_writes_win()

    def test_a_restored_draft_that_never_reached_the_server_is_applied(self):
        self.back_up_drafts("x")
        self.restore_drafts()
        self.assert_last_writes_win()

    def test_a_restored_draft_does_not_advance_the_timestamp_of_a_later_write(self):
        self.back_up_drafts(*(f"item {n}" for n in range(120)))
        self.sync(self.a)
        self.restore_drafts(delay=HOUR)
        self.put(self.a, "edited", "A")
        self.elapse(HOUR)
        self.put(self.b, "edited", "B")
        self.elapse(2 * DAY)
        self.assert_last_writes_win()

    def test_a_write_after_a_restore_wins_over_the_restored_draft_even_if_its_time_is_unknown(self):
        self.back_up_drafts("x")
        self.sync(self.a)
        self.restore_drafts()
        self.a.reboot(10)
        self.put(self.a, "x", "second")
        self.put(self.a, "x", "a third")
        self.a.reboot(10)
        self.assert_last_writes_win()

    def test_a_device_converges_if_its_clone_sends_the_same_draft_first(self):
        def sync_original(*_):
            if self.expected["x"] != "B":
                self.sync(self.a)
                self.put(self.b, "x", "B")
                self.sync(self.b)
                self.elapse(2 * DAY)

        self.back_up_drafts("x")
        clone = self.machine(self.host.now())
        copy_database(self.folder / "backup", clone.folder / "db")
        self.assertEqual(self.sync_through(clone, "/accepted", sync_original)[0], 0)
        self.assertEqual(self.items(clone), [("x", "B")])
        self.assert_last_writes_win(self.a, self.b, clone)

    def test_the_server_records_a_write_id_only_when_it_accepts_the_write(self):
        def push(text, timestamp, write_id="1"):
            request = {"cursor": "", "writes": [make_write("x", text, timestamp, write_id)]}
            response = json.loads(self.post("/sync", json.dumps(request))[2])
            return response["errors"] == [None], [record["text"] for record in response["records"]]

        self.assertEqual(push("rejected", POISON), (False, []))
        self.assertEqual(push("first", "000000000000001-0000-00000001"), (True, ["first"]))
        self.restart_server()
        self.assertEqual(push("repeat", "000000000000002-0000-00000001"), (True, ["first"]))
        self.assertEqual(push("repeat", POISON), (True, ["first"]))
        self.assertEqual(push("empty id", "000000000000003-0000-00000001", ""), (False, ["first"]))

    def test_a_write_stays_visible_when_a_sync_fails_between_pages(self):
        writes = [make_write(f"item {n}", "B", "000000000000001-0000-00000001") for n in range(150)]
        self.post("/sync", json.dumps({"cursor": "", "writes": writes}))
        self.put(self.a, "x", "A")
        page_numbers = itertools.count(1)
        status, _ = self.sync_through(self.a, "/sync", lambda *_: next(page_numbers) > 1 and (503, "", b""))
        self.assertEqual((status, sql(self.a, "SELECT * FROM outbox")), (1, []))
        self.assertIn(("x", "A"), self.items(self.a))

    def test_databases_of_0_4_0_open_with_every_write(self):
        self.server.close()
        (self.host.folder / "db").unlink()
        load_fixture("sync-server-0.4.0.sql", self.host.folder / "db")
        load_fixture("sync-device-0.4.0.sql", self.a.folder / "db")
        for machine in self.machines:
            machine.reboot(FIXTURE_TIME + 2 * DAY)
        self.restart_server()
        self.expected = {"synced": "B", "unsent": "A", "draft": "second", "deleted": None}
        self.assertEqual(self.items(self.a), [("draft", "second"), ("synced", "B"), ("unsent", "A")])
        self.expected |= {"quarantined": "C", "not pulled": "B"}
        self.assertEqual(self.sync(self.a), "")
        self.assert_last_writes_win()
        self.assert_timestamp_near("unsent", FIXTURE_TIME + HOUR)
        self.assert_timestamp_near("draft", FIXTURE_TIME + 3 * HOUR)

        # A second migration of the same backup must give its drafts the same write ids.
        write_ids = sql(self.host, "SELECT * FROM accepted_writes")
        (self.a.folder / "db").unlink()
        load_fixture("sync-device-0.4.0.sql", self.a.folder / "db")
        self.assert_last_writes_win()
        self.assertEqual((len(write_ids), sql(self.host, "SELECT * FROM accepted_writes")), (3, write_ids))

    def test_a_database_of_a_later_version_is_rejected(self):
        self.put(self.a, "x", "A")
        sql(self.a, "PRAGMA user_version = 99")
        self.assert_fails("user_version is 99", CLIENT, self.a.folder / "db", "list")

    def test_any_utf8_is_kept_and_other_input_is_refused(self):
        for text in "it's \"q\"; DROP TABLE items", "two\r\nlines\\", "é\u2028🥛\ufffd", "007", "7", "--help":
            self.put(self.a, text, text)
        self.put(self.a, "empty", "")
        for key, text, cause in ((b"\xff", "", "id is not valid UTF-8"), ("x", b"\xc3", "text is not valid UTF-8"),
                                 ("", "", "id is 0 bytes"), ("x" * 257, "", "id is 257 bytes"),
                                 ("x", "y" * 4097, "text is 4097 bytes")):
            self.assert_fails(cause, CLIENT, self.a.folder / "db", "put", key, text)
        self.assert_last_writes_win()

    def test_bad_arguments_and_databases_are_named(self):
        (self.folder / "text").write_text("This is no database.")
        self.do(self.a, "list")
        sql(self.a, "DELETE FROM clock")
        for path, cause in (("text", "not a database"), (self.host.folder / "db", "another program"), ("", "a file"),
                            ("absent/db", "unable to open"), (self.a.folder / "db", "corrupt")):
            self.assert_fails(cause, CLIENT, path, "put", "x", "y")
        for url, cause in ("127.0.0.1", "URL"), (self.url + "/x", "URL"), ("http://127.0.0.1:65536", "port"):
            self.assert_fails(cause, CLIENT, "db", "sync", url)
        self.assert_fails("usage", CLIENT, "db", "put", "x")
        for port in "0", "-1", "80x", "", str(self.address[1]):
            self.assert_fails("port", SERVER, "db", port)
        self.assertFalse((self.folder / "db").exists())
        self.server.close()
        self.assert_fails("no response", CLIENT, "db", "sync", self.url.upper() + "/")

    def test_bad_requests_and_replies_change_nothing(self):
        write = make_write("x", "y", "000000000000001-0000-00000001")
        for body in b"\xff", "[" * 100_000, "{}", json.dumps({"cursor": "", "writes": [write, {"id": 1}]}):
            self.assertEqual(self.post("/sync", body)[0], 400)
        for body in b" " * (9 << 20), iter([b" " * (1 << 20)] * 9):
            self.assertEqual(self.post("/sync", body)[0], 413)
        self.put(self.a, "kept", "A")
        page = {"cursor": "", "records": [write["record"]], "errors": [None]}
        for status, body, cause in ((503, "busy", '503 "busy"'), (200, "<html>", "malformed"), (200, page, "cursor"),
                                    (200, {**page, "errors": 1}, "malformed"), (200, {"restored": True}, "twice"),
                                    (200, {**page, "errors": []}, "malformed"),
                                    (200, " " * (9 << 20), "8388608 bytes")):
            text = body if isinstance(body, str) else json.dumps(body)
            outcome = self.sync_through(self.a, "/sync", lambda _, date, __: (status, date, text.encode()))
            self.assertRegex("%d %s" % outcome, f"(?s)^1 .*{cause}")
        for date in "", "Mon, 31 Feb 2027 00:00:00 GMT", "Mon, 04 Jan 2027":
            self.assertRegex("%d %s" % self.sync_through(self.a, "/time", lambda *_: (200, date, b"{}")), "^1 .*Date")
        self.assert_last_writes_win()


if __name__ == "__main__":
    run_side_by_side(Sync)
