// A right implementation, written from test-vectors/README.md. Each entry of bugs.mjs is one edit of this text.
const refusal = (code) => Object.assign(new Error(code), { code });
const hex = (value, digits) => value.toString(16).toUpperCase().padStart(digits, "0");
const order = (x, y) => (x < y ? -1 : x > y ? 1 : 0);
const FULL = 0xffff;

export function clock({ node, max_offset: limit, on_overflow }) {
  let last = { time: 0, count: 0 };
  function read(reading) {
    if (reading >= 2 ** 48) throw refusal("out_of_range");
    return Math.max(reading, 0);
  }
  function merge(wall, stamp) {
    const remote = { time: stamp.physical, count: stamp.counter };
    const newer = remote.time > last.time || (remote.time === last.time && remote.count > last.count);
    if (!newer) return last;
    if (limit !== null && remote.time - wall > limit) throw refusal("too_far_ahead");
    if (remote.time >= 255 * 2 ** 40) throw refusal("out_of_range");
    return remote;
  }
  function after(wall, { time, count }) {
    if (wall > time) return { time: wall, count: 0 };
    if (count < FULL) return { time, count: count + 1 };
    if (on_overflow !== "carry") throw refusal("counter_exhausted");
    return { time: time + 1, count: 0 };
  }
  function issue(next) {
    last = next;
    return { physical: next.time, counter: next.count, node };
  }
  return {
    tick: (wall) => issue(after(read(wall), last)),
    receive: (wall, stamp) => issue(after(read(wall), merge(read(wall), stamp))),
    observe: (wall, stamp) => void (last = merge(read(wall), stamp)),
    restore(wall, { physical, counter }) {
      if ((physical - last.time || counter - last.count) > 0) last = { time: physical, count: counter };
    },
  };
}

export function encode({ physical, counter, node }) {
  if (physical >= 1e15 || counter > FULL) throw refusal("out_of_range");
  return `${String(physical).padStart(15, "0")}-${hex(counter, 4)}-${node}`;
}

export function decode(text) {
  const parts = /^([0-9]{15})-([0-9A-F]{4})-([0-9A-F]{8})$/i.exec(text);
  if (!parts) throw new SyntaxError("this is no stamp");
  return { physical: Number(parts[1]), counter: parseInt(parts[2], 16), node: parts[3].toUpperCase() };
}

export const parse = (text) => encode(decode(text));

export function compare(left, right) {
  const [a, b] = [decode(left), decode(right)];
  return order(a.physical, b.physical) || order(a.counter, b.counter) || order(a.node, b.node);
}

export const packed64 = {
  packing: "packed64",
  encode({ physical, counter }) {
    if (physical >= 2 ** 48 || counter > 65535) throw refusal("out_of_range");
    return hex((physical << 16n) + BigInt(counter), 16);
  },
  decode(digits) {
    const word = BigInt(`0x${digits}`);
    return { physical: word >> 16n, counter: word & 0xffffn };
  },
};
