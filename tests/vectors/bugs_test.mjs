// The vectors catch each bug of the catalogue, in every small implementation that can show it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, results } from "../../test-vectors/runner.mjs";
import { bugs } from "./bugs.mjs";

const vectors = load(new URL("../../test-vectors/hlc.json", import.meta.url));
const protocol = load(new URL("../../test-vectors/protocol.json", import.meta.url));
const reference = readFileSync(new URL("reference.mjs", import.meta.url), "utf8");

/** A clock with tick and one more call. It gets only the runs that use no other call, and whose limit `suits`. */
function smallClocks(call, traits, limit, suits = () => true) {
  const runs = vectors.runs.filter((r) => suits(r.max_offset) && r.steps.every((s) => [call, "tick"].includes(s.op)));
  return ["carry", "fail"].map((on_overflow) => ({
    traits: ["clock", "before_1970", call, on_overflow, ...traits],
    cases: { runs },
    adapter: ({ clock }) => ({ clock, fixed: { ...limit, on_overflow } }),
  }));
}
function oneFunction(name, cases, ...traits) {
  return { traits: [name, ...traits], cases, adapter: (code) => ({ [name]: code[name] }) };
}
// A clock of the text protocol has no limit and carries or waits, so it never has a counter too large to encode.
// The reference's compare parses its arguments, so it gets only the pairs in upper case.
const upperCasePairs = protocol.compare.filter(({ a, b }) => !/[a-f]/.test(a + b));
const protocolKinds = [
  oneFunction("clock", protocol, "observe", "restore", "carry", "no_limit"),
  { traits: ["wait"], cases: protocol, adapter: ({ clock }) => ({ clock, fixed: { on_overflow: "wait" } }) },
  oneFunction("compare", { compare: upperCasePairs }),
  ...["parse", "encode"].map((name) => oneFunction(name, protocol)),
];
const kinds = [
  ...protocolKinds,
  ...smallClocks("observe", ["no_limit"], { max_offset: null }, (limit) => limit === null),
  ...smallClocks("observe", ["guard", "any_limit", "no_limit"], {}),
  ...smallClocks("receive", ["guard", "any_limit"], {}, (limit) => limit !== null),
  ...smallClocks("receive", ["no_limit"], { max_offset: null }),
  ...[500, 60_000, 300_000].flatMap((max_offset) => smallClocks("receive", ["guard", max_offset], { max_offset })),
  ...["compare", "parse", "encode"].map((name) => oneFunction(name, vectors, "any_counter", "parsed")),
  { traits: ["packed64"], cases: vectors, adapter: (code) => code.packed64 },
];

async function firstFailure(source, { adapter, cases }) {
  const code = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  for await (const { verdict, text } of results(adapter(code), cases)) if (verdict === "failed") return text;
}

test("with no bug, every kind of implementation passes", async () => {
  for (const kind of kinds) assert.equal(await firstFailure(reference, kind), undefined, `${kind.traits}`);
});

test("hlc.json still has every case of versions 1 and 2, unchanged", () => {
  const cases = (file) => Object.values(file).filter(Array.isArray).flat().map((c) => JSON.stringify(c));
  const current = new Set(cases(vectors));
  for (const version of [1, 2]) {
    const released = cases(load(new URL(`../fixtures/vectors-v${version}.json`, import.meta.url)));
    assert.notEqual(released.length, 0);
    assert.deepEqual(released.filter((c) => !current.has(c)), []);
  }
});

test("protocol.json shows none of the departures from the protocol", async () => {
  const neverRefuses = reference.replaceAll(/throw refusal\(.*\)/g, "");
  for (const kind of protocolKinds) assert.equal(await firstFailure(neverRefuses, kind), undefined);
  for (const { uuid, node } of protocol.node_from_uuid) assert.equal(node, uuid.slice(0, 8).toUpperCase());
});

test("each pair to compare has the right sign as raw bytes", () => {
  for (const { a, b, bytes } of [...vectors.compare, ...protocol.compare]) {
    assert.equal(Buffer.from(a).compare(Buffer.from(b)), bytes);
  }
});

for (const [needs, group] of Object.entries(bugs)) {
  const showing = kinds.filter(({ traits }) => needs.split(" ").every((need) => traits.includes(need)));
  for (const [name, right, wrong] of group) {
    test(name, async () => {
      const parts = reference.split(right);
      assert.equal(parts.length, 2, `reference.mjs must have this once: ${right}`);
      assert.notEqual(showing.length, 0);
      for (const kind of showing) {
        const failure = await firstFailure(parts.join(wrong), kind);
        assert.ok(failure, `the bug passes ${kind.cases === protocol ? "protocol" : "hlc"}.json in: ${kind.traits}`);
        assert.doesNotMatch(failure, /ReferenceError|TypeError/, "the edit is broken, which is not the bug");
      }
    });
  }
}
