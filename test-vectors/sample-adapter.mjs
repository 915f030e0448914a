// An adapter for run.mjs. Copy it, and put calls to your own clock in place of this small one.
const refusal = (code) => Object.assign(new Error(code), { code });

// This clock has no choice of overflow mode: it always throws on a full counter. A clock of the text protocol has no
// limit and either carries or waits, so it gives { max_offset: null } and the on_overflow "carry" or "wait".
export const fixed = { on_overflow: "fail" };

export function clock({ node, max_offset }) {
  let last = { physical: 0, counter: 0 };
  function receive(reading, remote) {
    const wall = Math.max(reading, 0);
    const newer = (remote.physical - last.physical || remote.counter - last.counter) > 0;
    if (newer && max_offset !== null && remote.physical > wall + max_offset) throw refusal("too_far_ahead");
    if (wall >= 2 ** 48 || (newer && remote.physical >= 255 * 2 ** 40)) throw refusal("out_of_range");
    const { physical, counter } = newer ? remote : last;
    const next = wall > physical ? { physical: wall, counter: 0 } : { physical, counter: counter + 1 };
    if (next.counter > 0xffff) throw refusal("counter_exhausted");
    last = next;
    return { ...next, node };
  }
  return { tick: (wall) => receive(wall, last), receive };
}
