// run.mjs as a user meets it: a process, started from a copy of its folder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const folder = mkdtempSync(join(tmpdir(), "hlc #1 "));
process.on("exit", () => rmSync(folder, { recursive: true }));
cpSync(new URL("../../test-vectors", import.meta.url), join(folder, "kit"), { recursive: true });
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const sample = read("../../test-vectors/sample-adapter.mjs");
const file = read("../../test-vectors/hlc.json");
const protocol = read("../../test-vectors/protocol.json");

// A server and reference app that follow the text protocol's specification exactly, and a variant that waits.
const protocolClock = `
const hex = (value) => value.toString(16).toUpperCase().padStart(4, "0");
const advance = (wall, { physical, counter }) => {
  if (wall > physical) return { physical: wall, counter: 0 };
  if (counter < 0xffff) return { physical, counter: counter + 1 };
  return { physical: physical + 1, counter: 0 };
};
export const fixed = { max_offset: null, on_overflow: "carry" };
export const encode = (t) => String(t.physical).padStart(15, "0") + "-" + hex(t.counter) + "-" + t.node;
export function decode(text) {
  if (!/^[0-9]{15}-[0-9A-F]{4}-[0-9A-F]{8}$/i.test(text)) throw new Error("invalid_change");
  const [millis, counter, node] = text.toUpperCase().split("-");
  return { physical: Number(millis), counter: parseInt(counter, 16), node };
}
export const parse = (text) => encode(decode(text));
export const compare = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
export const node_from_uuid = (uuid) => uuid.slice(0, 8).toUpperCase();
export const next_after = (stored, now, node) => encode({ ...advance(now, decode(stored)), node });
export function clock({ node }) {
  let last = { physical: 0, counter: 0 };
  function observe(wall, remote) {
    if ((remote.physical - last.physical || remote.counter - last.counter) > 0) last = remote;
  }
  return { tick: (wall) => ({ ...(last = advance(wall, last)), node }), observe, restore: observe };
}
`;
const CARRY = "return { physical: physical + 1, counter: 0 };";
const createWaitingClock = (onFullCounter) => protocolClock.replace('"carry"', '"wait"').replace(CARRY, onFullCounter);

/** Runs an adapter's text, on the text of other vectors if that is given. Its output must match each pattern. */
function expectRun(status, [adapter, vectors], ...patterns) {
  writeFileSync(join(folder, "a.mjs"), adapter);
  if (vectors) writeFileSync(join(folder, "v.json"), vectors);
  const command = ["kit/run.mjs", "a.mjs", ...(vectors ? ["v.json"] : [])];
  const run = spawnSync(process.execPath, command, { cwd: folder, timeout: 120_000 });
  const output = `${run.stdout}${run.stderr}`;
  assert.equal(run.status, status, output);
  for (const pattern of patterns) assert.match(output, pattern);
  return output;
}

test("a right clock passes, and is told what was skipped", () => {
  expectRun(0, [sample], /\d+ cases: they need parse/, /slow": it needs observe/, /needs the on_overflow carry/);
  expectRun(0, [sample.replace("function receive", "async function receive")]);
  expectRun(0, [sample, `\uFEFF${file.replaceAll("\n", "\r\n")}`]);
});

test("a file of each version runs", () => {
  for (const version of [1, 2, 3]) expectRun(0, [sample, read(`../fixtures/vectors-v${version}.json`)]);
});

test("a clock that follows the specification and compares bytes passes all of protocol.json", () => {
  expectRun(0, [protocolClock, protocol], /failed: 0, skipped: 0/);
});

test("a case-insensitive comparison fails protocol.json, also for a client", () => {
  const collations = ['a.localeCompare(b, "en", { sensitivity: "base" })', "a.localeCompare(b)"];
  for (const collation of collations) {
    const adapter = protocolClock.replace(/Buffer.compare.*;/, `${collation};`);
    expectRun(1, [`${adapter}export const skip = ["server", "reference_app"];`, protocol],
      /FAILED compare "lower case sorts after upper case": expected 1, got -1/, /failed: 2,/);
  }
});

test("a clock that waits on a full counter passes protocol.json, and skips only the carries", () => {
  for (const onFullCounter of ['throw new Error("the call would block");', CARRY]) {
    const output = expectRun(0, [createWaitingClock(onFullCounter), protocol], /skipped: 4/);
    assert.deepEqual(output.match(/[^"]+(?=": it needs the on_overflow carry)/g), [
      "full counter carries",
      "past a clock's range",
      "a burst fills the counter and carries",
      "an observed counter that is nearly full",
    ]);
  }
});

test("a waiting clock fails if it writes a fifth digit, and a carrying clock fails if it waits", () => {
  expectRun(1, [createWaitingClock("return { physical, counter: counter + 1 };"), protocol], /failed: 3,/,
    /or counter_exhausted, got 001791792000123-10000-00000000/, /step 1 \(tick\).* got \[1791792000123, 65536\]/);
  expectRun(1, [protocolClock.replace(CARRY, "throw 'blocked';"), protocol], /never produces a fifth.* got blocked/);
});

test("a client skips the cases for servers and for the reference app", () => {
  const client = protocolClock.replace("$/i", "$/").replace("slice(0, 8)", "slice(-8)")
    .replace("restore: observe", "restore() {}").replace("advance(now,", "advance(0,");
  expectRun(1, [client, protocol], /FAILED parse/, /FAILED node_from_uuid/, /FAILED next_after/, /FAILED runs/);
  expectRun(0, [`${client}export const skip = ["server", "reference_app"];`, protocol],
    /skipped "lower case": it applies only to the server/, /stored stamp": it applies only to the reference_app/);
});

test("protocol.json accepts any error for malformed text", () => {
  const misnamed = protocolClock.replace('new Error("invalid_change")', '{ code: "invalid_argument", position: 99 }');
  expectRun(0, [misnamed, protocol]);
  expectRun(1, [protocolClock.replace("{15}", "+"), protocol], /"unpadded time": expected any error, got 0017/);
});

test("skip may name a case that is only in the other file", () => {
  expectRun(0, [`${protocolClock}export const skip = ["a wall before 1970 counts as zero"];`, protocol]);
  expectRun(0, [`${sample}export const skip = ["lower case sorts after upper case"];`]);
});

test("a failure names the run, the step and both values, unless the adapter skips that run", () => {
  const deaf = sample.replace("remote : last", "{ ...remote, counter: 0 } : last");
  expectRun(1, [deaf], /messages", step 2 \(receive\): expected \[100, 2\] from 9D04E6A2, got \[100, 1\]/);
  const misnamed = sample.replace('refusal("out_of_range")', 'refusal("too_far_ahead")');
  expectRun(1, [misnamed], /past the range", step 0 \(tick\): expected out_of_range, got too_far_ahead/);
  expectRun(0, [`${misnamed}export const skip = ["a wall past the range"];`], /skipped "a wall past the range"/);
});

test("every call and section gets its arguments", () => {
  const echo = "(...given) => { throw JSON.stringify(given, (_, v) => (typeof v === 'bigint' ? `${v}n` : v)); }";
  const exported = ["encode", "node_from_uuid", "next_after", "convert", "version_vector"];
  const clock = `export const clock = () => ({ tick: f, restore: f, reserve: f, observe_all: f });`;
  expectRun(1, [`const f = ${echo}; ${clock} export { ${exported.map((name) => `f as ${name}`)} };`],
    /got \[{"physical":"999999999999999n","counter":65535,"node":"FFFFFFFF"}\]/, /3F2A9C1B, got \["urn:uuid:3f2a/,
    /got \["001791792000123-0003-3F2A9C1B",1791792000124,"00000000"\]/, /-3F2A9C1B","packed64",null\]/,
    /got \["3F2A9C1B:001791792000123-000A-3F2A9C1B"\]/, /\(reserve\).* got \[1791792000123,10\]/,
    /\(restore\).*"counter":2,"node":"C0D563E4"}\]/, /\(observe_all\).* got \[1791792000123,\[\]\]/);
});

test("a timer that is left running, or a promise that never settles, does not hang the run", () => {
  const ticking = `${sample}setInterval(() => {}, 1000);`;
  expectRun(0, [ticking], /cases passed/);
  expectRun(2, [ticking.replace("=> receive(wall, last)", "=> new Promise(() => {})")],
    /slow", step 0 \(tick\): the adapter's promise did not settle/);
});

test("a bad adapter or file is an error that names the cause", () => {
  expectRun(2, [""], /nothing was checked/);
  expectRun(2, ["export {"], /a.mjs cannot be loaded: SyntaxError/);
  expectRun(2, ["export const Parse = String;"], /'Parse' is not one of .*'parse'/);
  expectRun(2, ["export const clock = () => ({});"], /must return an object with a tick/);
  expectRun(2, ["export const fixed = { max_offset: '5 min' };"], /fixed\/max_offset: expected integer or null/);
  expectRun(2, ["export const skip = ['nothing'];"], /skips 'nothing', but no case has that name/);
  expectRun(2, [sample, "{"], /v.json: .*JSON/);
  expectRun(2, [sample, file.replace('"version": 2', '"version": 4')], /v.json: \/version: 4 is not one of/);
  expectRun(2, [sample, protocol.replace('"server"', '"servers"')], /parse\/1\/applies_to: 'servers' is not one of/);
  expectRun(2, [sample, file.replace('"observe"', '"obsrve"')], /\/runs\/0\/steps\/1\/op: 'obsrve' is not one of/);
  expectRun(2, [sample, file.replace("[100, 0]", "[9007199254740993, 0]")], /steps\/0\/expect\/0: expected 0 to/);
  expectRun(2, [sample, file.replace('"on": "B"', '"on": "Z"')], /a node that it does not list/);
});

// These follow from the package's source: it refuses to tick once the wall is back by more than the limit, it has no
// end to its range, it takes a wall before 1970 as it is, and it ignores a limit of 0.
test("@actual-app/crdt fails only where it departs from the rules", { skip: !process.env.HLC_ACTUAL_CRDT }, () => {
  const output = expectRun(1, [read("actual_adapter.mjs")]);
  assert.deepEqual(output.match(/(?<=FAILED runs ")[^"]+/g), [
    "the wall stalls, steps back and recovers",
    "a wall past the range",
    "the guard takes a wall before 1970 for zero",
    "after the wall steps back, only a newer stamp is too far ahead",
    "a limit of 0 is exact, and counts from the wall",
  ]);
});
