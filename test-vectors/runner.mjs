// Reads a vectors file, and plays its cases on an adapter. run.mjs is the command line.
import { readFileSync } from "node:fs";
import { inspect } from "node:util";

const readJson = (path) => JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
const schema = readJson(new URL("hlc.schema.json", import.meta.url));
const show = (value) => inspect(value, { breakLength: Infinity, compact: true });
const typeOf = (v) => (v === null ? "null" : Array.isArray(v) ? "array" : Number.isInteger(v) ? "integer" : typeof v);

/** Each way in which a value breaks a rule. It knows the keywords that hlc.schema.json uses. */
function* faults(value, rule, place) {
  if (rule.$ref) rule = schema.$defs[rule.$ref.split("/").pop()];
  const type = typeOf(value);
  const fault = (why) => `${place || "/"}: ${why}`;
  const types = [rule.type ?? type].flat();
  if (!types.includes(type)) return yield fault(`expected ${types.join(" or ")}, not ${type}`);
  if (rule.enum?.includes(value) === false) yield fault(`${show(value)} is not one of ${show(rule.enum)}`);
  if (type === "string" && !RegExp(rule.pattern).test(value)) yield fault(`expected to match ${rule.pattern}`);
  if (value < rule.minimum || value > rule.maximum) yield fault(`expected ${rule.minimum} to ${rule.maximum}`);
  if (value?.length < rule.minItems || value?.length > rule.maxItems) yield fault("wrong number of items");
  for (const key of rule.required ?? []) if (!(key in value)) yield fault(`${show(key)} is missing`);
  for (const [key, part] of type === "object" || type === "array" ? Object.entries(value) : []) {
    const named = Object.hasOwn(rule.properties ?? {}, key) ? rule.properties[key] : undefined;
    const inner = named ?? rule.prefixItems?.[key] ?? rule.items ?? rule.additionalProperties;
    if (inner === false) yield fault(`${show(key)} is not one of ${show(Object.keys(rule.properties))}`);
    else if (inner) yield* faults(part, inner, `${place}/${key}`);
  }
  if (rule.oneOf) {
    const [closest, next] = rule.oneOf.map((r) => [...faults(value, r, place)]).sort((a, b) => a.length - b.length);
    yield* next.length === 0 ? [fault("it has both a value and an error")] : closest;
  }
}

/** A vectors file, checked whole, so that no case can be passed over for a misspelling. */
export function load(path) {
  try {
    const vectors = readJson(path);
    for (const fault of faults(vectors, schema, "")) throw new Error(fault);
    const stray = vectors.runs?.find((run) => run.steps.some((step) => !Object.hasOwn(run.nodes, step.on)));
    if (stray) throw new Error(`the run "${stray.name}" has a step on a node that it does not list`);
    return vectors;
  } catch (error) {
    throw new Error(`${path}: ${error.message}`);
  }
}

/**
 * How a call's outcome differs from what a case wants, if it does. A thrown error need not say which it is. Under
 * `may_wait`, a clock whose `fixed.on_overflow` is not "carry" may throw counter_exhausted instead of returning `value`.
 */
async function difference(call, value, { error, position, element, may_wait }, fixed) {
  const place = position ?? element;
  const mayWait = may_wait && fixed.on_overflow !== "carry";
  let expected = value;
  if (error) expected = (error === "any" ? "any error" : error) + (place === undefined ? "" : ` at ${place}`);
  if (mayWait) expected += " or counter_exhausted";
  try {
    const got = await call();
    if (error || got !== value) return `expected ${expected}, got ${got}`;
  } catch (thrown) {
    const named = schema.$defs.error.enum.includes(thrown?.code);
    const at = thrown?.[position === undefined ? "element" : "position"];
    if (error === "any" || (mayWait && (!named || thrown.code === "counter_exhausted"))) return;
    if (error && (!named || (thrown.code === error && (at ?? place) === (place ?? at)))) return;
    return `expected ${expected}, got ${named ? thrown.code + (at === undefined ? "" : ` at ${at}`) : thrown}`;
  }
}

/** A stamp as a report shows it. Its numbers may be BigInts, and are compared as text so that none is rounded. */
function stampText(stamp, withNode) {
  if (stamp?.physical === undefined) return show(stamp);
  return `[${stamp.physical}, ${stamp.counter}]${withNode ? ` from ${stamp.node}` : ""}`;
}

const issues = (step) => ["tick", "receive", "reserve"].includes(step.op);

/** Whether the overflow mode `mode` can give the result of a case or step that finds the counter full. */
function supportsOverflow(mode, requiredMode, { may_wait }) {
  if (may_wait) return mode !== "fail";
  return (mode === "carry") === (requiredMode === "carry");
}

/** A setting that the clock has fixed, if the run's value of it would give the step another outcome. */
function settingNeeded(run, step, fixed) {
  const own = { ...run, ...fixed };
  const wall = Math.max(step.wall, 0);
  const guarded = step.op === "restore" ? [] : (step.stamps ?? (step.stamp ? [step.stamp] : []));
  const refuses = ({ max_offset }, [physical]) => max_offset !== null && physical - wall > max_offset;
  if (guarded.some((stamp) => refuses(own, stamp) !== refuses(run, stamp))) return "max_offset";
  // Only a carry issues the counter 0 with a time that is ahead of the wall.
  const carries = issues(step) && step.expect?.[0] > wall && step.expect[1] < (step.repeat ?? step.count ?? 1);
  const fillsCounter = carries || step.may_wait || step.error === "counter_exhausted";
  if (fillsCounter && !supportsOverflow(own.on_overflow, run.on_overflow, step)) return "on_overflow";
}

/** Why the adapter skips a whole case, if it does. */
function getSkipReason(c, { skip, fixed }) {
  if (skip.includes(c.name)) return "the adapter asks for that";
  if (skip.includes(c.applies_to)) return `it applies only to the ${c.applies_to}`;
  // Only next_after has `stored`. Its result is a carry if the time is later than both `now` and the stored time.
  const carries = c.stored && parseInt(c.expect, 10) > Math.max(parseInt(c.stored, 10), c.now);
  if (carries && !supportsOverflow(fixed.on_overflow ?? "carry", "carry", c)) return "it needs the on_overflow carry";
}

/** Makes a step's call. A remote stamp bears the clock's own node with every bit flipped. */
async function perform(clock, step, node, beforeCall) {
  const sender = (0xffffffff - parseInt(node, 16)).toString(16).toUpperCase().padStart(8, "0");
  const remote = ([physical, counter]) => ({ physical, counter, node: sender });
  const argument = step.count ?? step.stamps?.map(remote) ?? (step.stamp && remote(step.stamp));
  for (let i = 1; i < step.repeat; i++) {
    beforeCall();
    const stamp = clock.tick(step.wall);
    if (stamp?.then) await stamp; // Waiting for a plain value would take most of the time.
  }
  beforeCall();
  return clock[step.op](step.wall, argument);
}

/** Plays one node at a time, as each step states its own input, so a library may keep its one clock in a global. */
async function play(run, { clock: makeClock, fixed, packing }, beforeCall) {
  const result = (verdict, why) => ({ verdict, text: `runs "${run.name}"${why}` });
  const settings = { max_offset: run.max_offset, on_overflow: run.on_overflow, ...fixed };
  for (const [on, node] of Object.entries(run.nodes)) {
    let clock;
    try {
      beforeCall(`runs "${run.name}", clock()`);
      clock = await makeClock({ node, ...settings });
    } catch (error) {
      return result("failed", `: clock() threw ${error}`);
    }
    if (typeof clock?.tick !== "function") throw new Error("the adapter's clock() must return an object with a tick()");
    for (const [index, step] of run.steps.entries()) {
      if (step.on !== on) continue;
      const setting = settingNeeded(run, step, fixed);
      if (!clock[step.op]) return result("skipped", `: it needs ${step.op}`);
      if (setting) return result("skipped", `: it needs the ${setting} ${run[setting]}`);
      const withNode = issues(step) && packing === "text29";
      const expected = step.expect && stampText({ physical: step.expect[0], counter: step.expect[1], node }, withNode);
      const place = `, step ${index} (${step.op})`;
      const call = async () => {
        const got = await perform(clock, step, node, () => beforeCall(`runs "${run.name}"${place}`));
        return got === undefined && !issues(step) ? (expected ?? "success") : stampText(got, withNode);
      };
      const wrong = await difference(call, expected, step, fixed);
      if (wrong) return result("failed", `${place}: ${wrong}`);
    }
  }
  return result("passed", "");
}

/** The cases for each function that an adapter may export. `call` uses the function, and should give `want`. */
function casesOf(vectors, packing) {
  const hasNode = packing === "text29";
  const section = (name, concerns, make) => (vectors[name] ?? []).filter(concerns).map((c) => ({ ...c, ...make(c) }));
  const textOnly = (name, make) => section(name, () => hasNode, make);
  const sign = (order) => (typeof order === "number" ? Math.sign(order) : show(order));
  return {
    encode: section("encode", (c) => packing in c, (c) => ({
      call: (f) => f({ physical: BigInt(c.physical), counter: c.counter, node: c.node }),
      ...(c[packing] ? { want: c[packing] } : { error: "out_of_range" }),
    })),
    decode: section("encode", (c) => c[packing], (c) => ({
      call: async (f) => stampText(await f(c[packing]), hasNode),
      want: stampText(c, hasNode),
    })),
    parse: textOnly("parse", (c) => ({ call: (f) => f(c.input), want: c.canonical })),
    compare: textOnly("compare", (c) => ({
      call: async (f) => sign(await f(c.a, c.b)),
      want: c.stamps ?? c.bytes,
    })),
    node_from_uuid: textOnly("node_from_uuid", (c) => ({ name: c.uuid, call: (f) => f(c.uuid), want: c.node })),
    next_after: textOnly("next_after", (c) => ({ call: (f) => f(c.stored, c.now, c.node), want: c.expect })),
    convert: section("convert", (c) => c.from === packing, (c) => ({
      call: (f) => f(c.input, c.to, c.node),
      want: c.expect,
    })),
    version_vector: section("version_vector", (c) => c.packing === packing, (c) => ({
      call: (f) => f(c.input),
      want: c.canonical,
    })),
    clock: (vectors.runs ?? []).filter((run) => run.packings.includes(packing)),
  };
}

function checkAdapter(adapter, cases) {
  const only = (properties) => ({ type: "object", properties, additionalProperties: false });
  const { max_offset, on_overflow } = schema.$defs.run.properties;
  const shape = only({
    ...Object.fromEntries(Object.keys(cases).map((name) => [name, { type: "function" }])),
    packing: schema.$defs.packing,
    fixed: only({ max_offset, on_overflow }),
    skip: { type: "array" },
  });
  for (const fault of faults(adapter, shape, "the adapter's exports")) throw new Error(fault);
  // One adapter serves every file, so `skip` may also name a case of hlc.json or protocol.json.
  const bundled = ["hlc.json", "protocol.json"].map((name) => readJson(new URL(name, import.meta.url)));
  const names = [cases, ...bundled].flatMap(Object.values).flat().map((c) => c.name ?? c.uuid);
  const scopes = schema.$defs.scope.enum;
  const stray = adapter.skip.find((name) => !names.includes(name) && !scopes.includes(name));
  if (stray === undefined) return;
  throw new Error(`the adapter skips ${show(stray)}, but no case has that name and it is not one of ${show(scopes)}`);
}

/**
 * Yields `{verdict, text}` for each case, or once with `cases` for those of a function that the adapter lacks.
 * `beforeCall` is told the case and step before each call of the adapter.
 */
export async function* results(exports, vectors, beforeCall = () => {}) {
  const adapter = { packing: "text29", fixed: {}, skip: [], ...exports };
  const all = casesOf(vectors, adapter.packing);
  checkAdapter(adapter, all);
  for (const [name, cases] of Object.entries(all)) {
    if (!adapter[name] && cases.length > 0) {
      yield { verdict: "skipped", cases: cases.length, text: `${cases.length} cases: they need ${name}()` };
    }
    for (const c of adapter[name] ? cases : []) {
      const skipReason = getSkipReason(c, adapter);
      if (skipReason) {
        yield { verdict: "skipped", text: `"${c.name}": ${skipReason}` };
      } else if (name === "clock") {
        yield await play(c, adapter, beforeCall);
      } else {
        beforeCall(`${name} "${c.name}"`);
        const wrong = await difference(() => c.call(adapter[name]), c.want, c, adapter.fixed);
        yield { verdict: wrong ? "failed" : "passed", text: `${name} "${c.name}": ${wrong}` };
      }
    }
  }
}
