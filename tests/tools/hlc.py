"""Uses the hlc program as a person or a script would: hlc.py PROGRAM ROOT CMAKE [ITS_BUILD_FOLDER_IF_IT_INSTALLS]"""

import json
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import unittest
import zlib
from pathlib import Path

PROGRAM, ROOT, CMAKE, BUILD = sys.argv[1], Path(sys.argv[2]), sys.argv[3], "".join(sys.argv[4:])
FIXTURES = ROOT / "tests/fixtures"
POSIX = os.name == "posix"
TSO = "443852055297916932"
OURS = "001791792000123-000A-3F2A9C1B"
TSO_LINE = f"{TSO}  tidb  2023-08-27T18:33:41.687Z counter=4\n"


def state(units_per_second, physical, window):
    """A state file, from the layout in the manual."""
    body = struct.pack(">8sIIIQIQ", b"HLCSTATE", 1, units_per_second, 1, physical, 0, window)
    return body + struct.pack(">I", zlib.crc32(body))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)

    def hlc(self, *words, stdin=b"", status=0, warns=False):
        """Gives standard output and standard error, which must hold nothing that a terminal would obey."""
        ran = subprocess.run([PROGRAM, *words], input=stdin, capture_output=True, cwd=self.home, timeout=60,
                             check=False)
        out, err = (text.decode().replace(os.linesep, "\n") for text in (ran.stdout, ran.stderr))
        self.assertEqual(ran.returncode, status, err)
        self.assertRegex(out + err, r"\A[ -~\n]*\Z")
        self.assertEqual(bool(err), warns or status != 0, err)
        return out, err

    def refused(self, *words, status=1, **more):
        out, err = self.hlc(*words, status=status, **more)
        self.assertEqual(out, "")
        return err

    def readings(self, *words):
        return json.loads(self.hlc("explain", "--json", *words)[0])["readings"]


class Explain(Case):
    def test_reads_every_system_with_or_without_its_name(self):
        ours = "2026-10-12T08:00:00.123Z"
        for system, value, date, counter, node in [
            ("text29", "001791792000123-000a-3f2a9c1b", ours, 10, "3F2A9C1B"),
            ("packed64", "001791792000123-000A", ours, 10, None),
            ("packed64", str(1791792000123 << 16 | 10), ours, 10, None),
            *(("packed64", text, ours, 10, None) for text in [
                "0x01A12F202C7B000A", "0x1a12f202c7b000a", "1a12f202c7b000a", "01A12F202C7B000A", "X'01A12F202C7B000A'",
                b"117426880520060938".hex()]),
            ("packed64", "0100000000000010", "2004-11-03T19:53:47.776Z", 16, None),
            ("text29", OURS.encode().hex(), ours, 10, "3F2A9C1B"),
            ("text29", "000000000005000-0001-3F2A9C1B", "1970-01-01T00:00:05.000Z", 1, "3F2A9C1B"),
            ("wide96", "000000000000138800000001", "1970-01-01T00:00:05.000Z", 1, None),
            ("wide96", "00000001791792000123-0000000A", ours, 10, None),
            ("wide96", r"\x000001a12f202c7b0000000a", ours, 10, None),
            ("cockroachdb", "1580361670629466905.0000000001", "2020-01-30T05:21:10.629466905Z", 1, None),
            ("cockroachdb", "1580361670.629466905,1", "2020-01-30T05:21:10.629466905Z", 1, None),
            ("yugabyte", "6490804757246783488", "2020-03-20T01:52:10.187203Z", 0, None),
            ("tidb", TSO, "2023-08-27T18:33:41.687Z", 4, None),
            ("ignite", "112069207395991948", "2024-03-10T03:13:16.057Z", 396, None),
            ("mongodb", "Timestamp(1583026145, 1)", "2020-03-01T01:29:05.000Z", 1, None),
            ("mongodb", "Timestamp(0, 1)", "1970-01-01T00:00:00.000Z", 1, None),
            ("actual", "2015-04-24T22:23:42.123Z-1000-0123456789abcdef", "2015-04-24T22:23:42.123Z", 4096,
             "0123456789abcdef"),
            ("dart_crdt", "2020-01-01T10:00:00.088064Z-0042-abc", "2020-01-01T10:00:00.088064Z", 66, "abc"),
            ("azure_iot", "1696374425000:1:StateStore", "2023-10-03T23:07:05.000Z", 1, "StateStore"),
            ("uhlc", "7386690599959157260/33", "2024-07-01T15:32:06.860478997Z", 12, "33"),
            ("unix_s", "1584669130", "2020-03-20T01:52:10.000Z", None, None),
            ("unix_ms", "1584669130187", "2020-03-20T01:52:10.187Z", None, None),
            ("unix_us", "1584669130187203", "2020-03-20T01:52:10.187203Z", None, None),
            ("unix_ns", "1584669130187203001", "2020-03-20T01:52:10.187203001Z", None, None),
        ]:
            with self.subTest(value):
                (named,) = self.readings("--as", system.upper(), value)
                self.assertEqual([named[key] for key in ("system", "time", "counter", "node")],
                                 [system, date, counter, node])
                self.assertIn(named, self.readings(value))

    def test_lists_every_likely_reading_and_no_other(self):
        for value, systems in [(TSO, ["tidb"]), ("112069207395991948", ["packed64", "ignite"]),
                               ("1000000000000000000", ["cockroachdb", "tidb", "unix_ns"]),
                               ("6799045521487953921", ["yugabyte", "mongodb"]),
                               ("2015-04-24T22:23:42.123Z-1000-0123456789ABCDEF", ["actual", "dart_crdt"]),
                               ("946684800", ["unix_s"]), ("4102444799", ["unix_s"])]:
            lines = self.hlc("explain", value)[0].splitlines()
            self.assertEqual([line.split("  ")[1] for line in lines], systems)

    def test_a_bare_number_with_an_unlikely_date_needs_the_system_named(self):
        for value in "946684799", "4102444800", "1.1", "1,200":
            self.assertRegex(self.refused("explain", value), "choose one with --as: .*cockroachdb")
        self.assertEqual(self.hlc("explain", "--as", "unix_s", "5")[0], "5  unix_s  1970-01-01T00:00:05.000Z\n")

    def found(self, *words, **more):
        lines = self.hlc("explain", "--json", *words, **more)[0].splitlines()
        return [each["value"] for each in map(json.loads, lines) if "readings" in each]

    def test_finds_each_stamp_in_a_line_and_nothing_else(self):
        noise = ("12:30:45.123456789 2026-10-12T08:00:00.987654321Z 0001-01-01T00:00:00Z 10/12/2026 10.0.0.1:8080 "
                 "pid=4242 1073741824,200 1791792000123 0x7ffd5c3a2b10 0x00007ffd5c3a2b10 0.1584669130187203 2.5e+10 "
                 "-1584669130187203 550e8400-e29b-41d4-a716-946655440000 4bf92f3577b34da6a3ce929d0e0e4736")
        for stamp in [OURS, "000000000005000-0001-3F2A9C1B", TSO, "0x1a12f202c7b000a", "X'01A12F202C7B000A'",
                      "1580361670.629466905,1", "1580361670629466905.0000000001", "Timestamp({ t: 5, i: 1 })",
                      '{"$timestamp": {"t": 1583026145, "i": 1}}', "{ physical: 1584669130187203 logical: 2 }",
                      "HT{ physical: 1579084094178508 logical: 2 w: 1 }",
                      "Timestamp{value=6811811109184471247, seconds=1585998365, inc=207}",
                      "P: 1584669130187203 usec, L: 2", "1696374425000:1:a", "7386690599959157260/33",
                      "2020-01-01T10:00:00.088064Z-0042-a-b",
                      "HybridTimestamp [physical=2024-03-10 03:13:16:057 +0000, logical=396, "
                      "composite=112069207395991948]"]:
            in_csv = stamp.replace('"', '""')
            for line in [f"{noise} from={stamp} to {TSO}.", f'7,"{in_csv}",{TSO},200', json.dumps([stamp, TSO]),
                         f"[{stamp}]\u00a0\x1b[32m{TSO}\x1b[0m", f"id:{stamp};GET /rows/{TSO}/body"]:
                with self.subTest(line):
                    self.assertEqual(self.found(line), [stamp, TSO])
        self.assertEqual(self.found("--as", "tidb", f"{noise} {OURS} Timestamp(1, 2) {TSO}"), [TSO])
        self.refused("explain", noise)

    def test_a_document_that_gives_a_stamp_succeeds_and_no_line_hides_another(self):
        for text in [json.dumps(["@", 1.5, "@"], indent=2), "stamp\n@\n@", " stamp\n-------\n @\n @\n(2 rows)",
                     "id,stamp\n,ms\n7,@\n8,@", "starting\n12:30:45 up @\nbytes=1.5e+15 at=@\ndone",
                     "a @ {\n{\nb @ {", 'no "$timestamp" in @\n{ "$timestamp":\n@', "Timestamp(@) {\nHTTP: @"]:
            with self.subTest(text):
                self.assertEqual(self.hlc("explain", stdin=text.replace("@", TSO).encode())[0], TSO_LINE * 2)
        self.assertEqual(self.found(stdin=b"a {\n1584669130\n"), ["1584669130"])
        self.assertIn('line 1: "a b"', self.refused("explain", stdin=b"a b\nc"))

    def test_a_damaged_stamp_is_named_even_if_others_are_read(self):
        for damaged in (OURS[:-1], "Timestamp(4294967296, 0)", "4438520552979", "Timestamp{value=5, seconds=0, inc=3}",
                        "{ physical: 1579084094178508 logical: 2", "1.17E+17"):
            out, err = self.hlc("explain", stdin=f"stamp\n{damaged}\n{TSO}".encode(), warns=True)
            self.assertEqual(out, TSO_LINE)
            self.assertRegex(err, rf'\Ahlc: line 2: "{re.escape(damaged)}": .*\n\Z')
        self.assertIn("spreadsheet", self.hlc("explain", f'{TSO},"1.17E+17"', warns=True)[1])

    def test_extended_json_may_be_indented_over_lines(self):
        text = json.dumps({"ts": {"$timestamp": {"t": 1583026145, "i": 1}}, "tso": TSO}, indent=300)
        self.assertRegex(self.hlc("explain", stdin=text.encode())[0],
                         rf"\A{{.*}}  mongodb  2020-03-01T01:29:05.000Z counter=1\n{TSO_LINE}\Z")

    def test_spaces_quotes_and_line_ends_change_nothing(self):
        for value in f" {TSO}\t", f'"{TSO}"', f" ' {TSO}' \r", f"{TSO}\r\n", f'"{TSO}",', f"{TSO}\u00a0", f"{TSO}.0":
            self.assertEqual(self.hlc("explain", value)[0], TSO_LINE)
        for end in "\n", "\r\n", "\r":
            lines = f'\ufeff{TSO}{end}{end}  "{TSO}" {end} {end}{TSO}'
            self.assertEqual(self.hlc("explain", stdin=lines.encode())[0], TSO_LINE * 3)
            self.assertIn("line 6: ", self.hlc("explain", stdin=f"{lines}{end}{OURS[:-1]}".encode(), warns=True)[1])

    def test_a_bad_value_fails_the_run_and_the_rest_are_explained(self):
        out, err = self.hlc("explain", "--as", "tidb", TSO, "12x", TSO, status=1)
        self.assertEqual(out, TSO_LINE * 2)
        self.assertEqual(err, 'hlc: "12x": as tidb: timestamp: expected the end of the text at position 2\n')
        out, _ = self.hlc("--json", "explain", stdin=f"x\n{TSO}\n".encode())
        self.assertEqual([list(json.loads(line)) for line in out.splitlines()],
                         [["value", "error"], ["value", "readings"]])

    def test_each_refusal_names_its_cause(self):
        for words, cause in [(["--as", "actual", "2023-02-29T00:00:00.000Z-0000-0123456789ABCDEF"], "no month 2, day 29"),
                             (["--as", "packed64", "0x01A1"], "8 bytes long, not 2"),
                             (["--as", "packed64", "0x01A12F202C7B000G"], "position 17"),
                             (["--as", "packed64", "18446744073709551616"], "64 bits"),
                             (["4.43852055297917e17"], "spreadsheet"), (["1,17E+17"], "spreadsheet"),
                             ([OURS[:-1]], "29 bytes long, not 28"), (["<invalid>"], "not a timestamp"),
                             (['{"$timestamp": {"t": "1", "i": 2}}'], "digit at position 21"),
                             (["-1"], "no known system"), ([""], "no known system"), ([], "no values")]:
            self.assertIn(cause, self.refused("explain", *words))

    def test_an_argument_is_never_a_list_or_a_second_command(self):
        self.assertEqual(self.found("[1580361670.129466905,1]"), ["1580361670.129466905,1"])
        self.assertIn('"inspect"', self.refused("explain", "inspect"))

    def test_a_line_that_is_too_long_ends_the_reading(self):
        longest = f" {TSO}".rjust(2**20, "a") + "\n"
        self.assertEqual(self.hlc("explain", stdin=longest.encode())[0], TSO_LINE)
        self.assertEqual(self.refused("explain", stdin=f"a{longest}{TSO}".encode()),
                         "hlc: line 1 exceeds the limit of 1048576 bytes\n")
        self.assertLess(len(self.refused("explain", stdin=b"a" * 10_000)), 250)
        self.assertEqual(self.readings("1696374425000:1:" + "a" * 4080)[0]["node"], "a" * 4080)

    def test_control_characters_are_escaped(self):
        node = "\x1b[2J\x07\x7f\x9b\u202e\x00"
        line = f"1696374425000:1:{node}".encode()
        self.assertIn(r"node=\u001b[2J\u0007\u007f\u009b\u202e\u0000", self.hlc("explain", stdin=line)[0])
        self.assertEqual(json.loads(self.hlc("explain", "--json", stdin=line)[0])["readings"][0]["node"], node)
        self.assertIn(r' node=a"\\b"c', self.hlc("explain", r'1:2:a"\b"c')[0])
        self.assertIn("UTF-16", self.refused("explain", stdin=TSO.encode("utf-16")))
        self.assertIn(r"\u001b\ufffd", self.refused("explain", stdin=b"\x1b\x9b"))
        for words in ["\x1b[2J"], ["explain", "--as", "\x1b[2J"], ["explain", "--x\x1b[2J"]:
            self.assertIn(r"\u001b[2J", self.refused(*words, status=2))
        # CLI11 2.1 reads "--" and a control character as an option, and 2.7 as a value. After "--" both read a value.
        self.assertIn(r"--\u001b[2J", self.refused("explain", "--", "--\x1b[2J"))
        self.assertIn(r"\u001b[2J", self.refused("inspect", "\x1b[2J"))

    @unittest.skipUnless(Path("/dev/full").exists(), "needs a device that is always full")
    def test_a_failed_read_or_write_fails_the_run(self):
        folder = os.open(self.home, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        with open("/dev/full", "wb") as full:
            for words, stream, cause in [([TSO], {"stdout": full}, b"cannot write"),
                                         ([TSO] * 1000, {"stdout": full}, b"cannot write"),
                                         ([], {"stdin": folder}, b"cannot read")]:
                ran = subprocess.run([PROGRAM, "explain", *words], stderr=subprocess.PIPE, check=False, **stream)
                self.assertEqual(ran.returncode, 1)
                self.assertIn(cause, ran.stderr)


class Inspect(Case):
    def facts(self, content):
        """All but the warning, which depends on today's date."""
        (self.home / "state").write_bytes(content)
        facts = json.loads(self.hlc("inspect", "state", "--json")[0])
        return {key: value for key, value in facts.items() if key != "warning"}

    def test_warns_of_a_state_far_in_the_future(self):
        for lead, window, warned in [(3600, 1, True), (3600, 0, True), (300, 1, False), (3600, 3600, False)]:
            (self.home / "state").write_bytes(state(1, int(time.time()) + lead, window))
            self.assertEqual(bool(re.search(r"warning .* \d\d minutes ahead", self.hlc("inspect", "state")[0])), warned)

    def test_shows_a_closed_clock_and_a_crashed_one(self):
        common = {"file": "state", "node": "3F2A9C1B", "unit": "1 ms"}
        self.assertEqual(self.facts((FIXTURES / "state-v1-closed.hlc").read_bytes()),
                         {**common, "status": "closed", "time": "2026-10-12T08:00:00.123Z", "counter": 7})
        self.assertEqual(self.facts((FIXTURES / "state-v1-crashed.hlc").read_bytes()),
                         {**common, "status": "open or crashed", "ceiling": "2026-10-12T08:00:00.373Z",
                          "window": "250 ms"})

    @unittest.skipUnless(POSIX, "needs file names in UTF-8")
    def test_takes_any_file_name(self):
        name = "[copy 2] \u00e9\u4fa7.HLC"
        shutil.copy(FIXTURES / "state-v1-closed.hlc", self.home / name)
        facts = json.loads(self.hlc("inspect", "--json", name)[0])
        self.assertEqual([facts["file"], facts["counter"]], [name, 7])

    def test_counts_in_the_unit_of_the_file(self):
        self.assertEqual(self.facts(state(10**6, 1_000_000, 5))["ceiling"], "1970-01-01T00:00:01.000001Z")
        self.assertEqual(self.facts(state(10**9, 2**64 - 1, 5))["ceiling"], "2554-07-21T23:34:33.709551616Z")

    @unittest.skipUnless(POSIX, "needs flock")
    def test_neither_needs_the_lock_nor_changes_anything(self):
        import fcntl

        def everything():
            return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in self.home.iterdir()}

        shutil.copy(FIXTURES / "state-v1-crashed.hlc", self.home / "held")
        shutil.copy(FIXTURES / "state-v1-closed.hlc", self.home / "alone")
        with open(self.home / "held.lock", "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            before = everything()
            self.assertIn("open or crashed", self.hlc("inspect", "held")[0])
            self.hlc("inspect", "alone")
            self.refused("inspect", "absent")
            self.assertEqual(everything(), before)

    def test_tells_a_lost_state_from_one_that_never_was(self):
        self.assertIn("no such file", self.refused("inspect", "state"))
        (self.home / "state.lock").touch()
        self.assertIn("no such file", self.refused("inspect", "state"))
        shutil.copy(FIXTURES / "marked.hlc.lock", self.home / "state.lock")
        self.assertRegex(self.refused("inspect", "state"), "was lost.*wait_out_loss.*delete .*lock")
        self.assertIn("was lost", json.loads(self.hlc("inspect", "--json", "state", status=1)[0])["error"])

    def test_says_what_is_wrong_with_any_other_file(self):
        good = state(1000, 1, 0)
        for content, cause in [(b"", "truncated"), (good[:-1], "truncated"), (b"hello", "not a clock's state"),
                               (good[:20] + b"\1" + good[21:], "checksum.*wait_out_loss"),
                               (good + bytes(10**6), "not a clock's state"),
                               (state(0, 1, 0), "unit"), (state(7, 1, 0), "unit"),
                               ((FIXTURES / "state-of-a-later-release.hlc").read_bytes(), "version 2")]:
            (self.home / "state").write_bytes(content)
            self.assertRegex(self.refused("inspect", "state"), f"^hlc: state: .*{cause}")
        self.assertIn("not a regular file", self.refused("inspect", "."))

    @unittest.skipUnless(POSIX, "needs links and pipes")
    def test_follows_a_link_and_does_not_wait_on_a_pipe(self):
        (self.home / "link").symlink_to(FIXTURES / "state-v1-closed.hlc")
        self.assertIn("closed", self.hlc("inspect", "link")[0])
        (self.home / "dangling").symlink_to("unmounted/state")
        self.assertIn("cannot resolve the path", self.refused("inspect", "dangling"))
        os.mkfifo(self.home / "pipe")
        self.assertIn("not a regular file", self.refused("inspect", "pipe"))


class Program(Case):
    def test_help_succeeds_and_wrong_usage_does_not(self):
        self.assertRegex(self.hlc("--help")[0], r"(?s)explain.*inspect")
        self.assertRegex(self.hlc("explain", "--help")[0], r"(?s)--as.*text29.*uhlc.*--json")
        self.assertRegex(self.hlc("--version")[0], r"\Ahlc \d+\.\d+\.\d+\n\Z")
        for words, cause in [([], "explain or inspect"), (["explian"], "explian"), (["inspect"], "FILE"),
                             (["inspect", "a", "b"], "b"), (["explain", "--as", "oracle", TSO], "cockroachdb"),
                             (["explain", "--as", "", TSO], "cockroachdb")]:
            self.assertIn(cause, self.refused(*words, status=2))

    def test_prints_what_the_manual_shows(self):
        (self.home / "clock.hlc").write_bytes(state(1000, 1710040396306, 250))
        page = (ROOT / "docs/interop.md").read_text(encoding="utf-8")
        shown = re.findall(r"^\$ hlc (.*)\n((?:[^$`].*\n)*)", page, re.M)
        self.assertTrue(shown)
        for command, output in shown:
            self.assertEqual(self.hlc(*shlex.split(command))[0], output)

    def cmake(self, *words):
        return subprocess.run([CMAKE, *words], stdout=subprocess.PIPE, text=True, cwd=self.home, check=True).stdout

    @unittest.skipUnless(BUILD, "HLC_INSTALL is off")
    def test_installs(self):
        self.cmake("--install", BUILD, "--prefix", self.home)
        installed = subprocess.run([self.home / "bin/hlc", "explain", TSO], capture_output=True, text=True, check=True)
        self.assertEqual(installed.stdout, TSO_LINE)

    def test_the_library_installs_with_the_program_unbuilt_or_left_out(self):
        for without in "OFF", "ON":
            said = self.cmake("-S", ROOT, "-B", "build", "-DHLC_BUILD_TESTS=OFF",
                              f"-DCMAKE_DISABLE_FIND_PACKAGE_CLI11={without}")
            self.cmake("--install", "build", "--prefix", self.home / without)
            self.assertEqual(sorted(path.name for path in (self.home / without).iterdir() if any(path.iterdir())),
                             ["include", "share"])
        self.assertIn("omitting the hlc program", said)


unittest.main(argv=sys.argv[:1])
