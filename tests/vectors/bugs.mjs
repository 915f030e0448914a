// Bugs that people make, each as [what it does, text of reference.mjs, what replaces that text].
// A group's key lists what an implementation must have for those bugs to show.
const NEWER = "remote.time > last.time || (remote.time === last.time && remote.count > last.count)";
const GREATER = "count: Math.max(remote.count, last.count)";
const AHEAD = "remote.time - wall > limit";
const REFUSE = 'throw refusal("too_far_ahead");';
const CARRY = "return { time: time + 1, count: 0 }";
const EXHAUST = 'throw refusal("counter_exhausted");';
const RECEIVE = "issue(after(read(wall), merge(read(wall), stamp)))";
const OBSERVE = "last = merge(read(wall), stamp)";
const TIMES = "order(a.physical, b.physical)";
const COUNTERS = "order(a.counter, b.counter)";
const NODES = "order(a.node, b.node)";
const refuseIf = (lead) => `if (limit !== null && ${lead} > limit) ${REFUSE}`;

export const bugs = {
  clock: [
    // Ticking
    ["the counter restarts within a millisecond", "wall > time", "wall >= time"],
    ["it follows a wall that steps back", "wall > time", "wall !== time"],
    ["the counter goes on when the wall moves", "time: wall, count: 0", "time: wall, count"],
    ["the counter stands still while the wall is behind", "count: count + 1", "count: count + (wall === time)"],
    ["the time goes up in place of the counter", "{ time, count: count + 1 }", "{ time: time + 1, count }"],
    ["the wall is read in whole seconds", "Math.max(reading, 0)", "Math.max(reading - (reading % 1000), 0)"],
    ["it starts from the real time", "{ time: 0, count: 0 }", "{ time: Date.now(), count: 0 }"],
    ["stamps bear no node", "next.count, node }", "next.count }"],
    // Merging
    ["the remote counter is dropped", "return remote;", "return { ...remote, count: 0 };"],
    ["a newer time keeps the greater counter", "return remote;", `return { ...remote, ${GREATER} };`],
    ["an older time lends its counter", "return last;", `return { ...last, ${GREATER} };`],
    ["an older stamp replaces the state", "if (!newer) return last;", ""],
    ["an equal time is never newer", NEWER, "remote.time > last.time"],
    ["an equal time is always newer", NEWER, "remote.time >= last.time"],
    ["both parts must be greater", NEWER, "remote.time >= last.time && remote.count > last.count"],
    ["either part may be greater", NEWER, "remote.time > last.time || remote.count > last.count"],
    ["a stamp that is not ahead of the wall is ignored", NEWER, `remote.time > wall && (${NEWER})`],
    ["nodes break a tie of times", "remote.count > last.count", "stamp.node > node"],
    ["counters are compared as text", "remote.count > last.count", "`${remote.count}` > `${last.count}`"],
    ["times are compared as text", "remote.time > last.time", "`${remote.time}` > `${last.time}`"],
    ["the clock takes the sender's node", "return remote;", "node = stamp.node; return remote;"],
    // Widths
    ["the counter is full one early", "count < FULL", "count < FULL - 1"],
    ["the counter passes FFFF", "count < FULL", "count <= FULL"],
    ["the counter wraps", "if (count < FULL)", "if (count === FULL) count = -1; if (count < FULL)"],
    ["a full counter outranks a later wall", "wall > time", "wall > time && count < FULL"],
    ["the remote counter is masked to 8 bits", "count: stamp.counter", "count: stamp.counter & 0xff"],
    ["the remote counter is a signed short", "count: stamp.counter", "count: (stamp.counter << 16) >> 16"],
    ["the wall has 32 bits", "Math.max(reading, 0)", "Math.max(reading, 0) >>> 0"],
    ["a remote time has 42 bits", "time: stamp.physical", "time: stamp.physical % 2 ** 42"],
    ["times are subtracted in 32 bits", "remote.time > last.time", "((remote.time - last.time) | 0) > 0"],
    ["stamps are packed in a double", NEWER, "remote.time * 65536 + remote.count > last.time * 65536 + last.count"],
    ["stamps are packed in a signed long", "if (!newer)", "if (!newer || remote.time >= 2 ** 47)"],
  ],
  before_1970: [["a wall before 1970 loses its sign", "Math.max(reading, 0)", "Math.abs(reading)"]],
  receive: [
    ["receive returns the sender's node", RECEIVE, `({ ...${RECEIVE}, node: stamp.node })`],
    ["receive issues the remote stamp itself", RECEIVE, "issue(merge(read(wall), stamp))"],
    ["receive ignores the wall", RECEIVE, "issue(after(0, merge(read(wall), stamp)))"],
    ["an old stamp gets no new one", RECEIVE, `merge(read(wall), stamp) === last ? issue(last) : ${RECEIVE}`],
  ],
  observe: [
    ["observe counts as an event", OBSERVE, "last = after(read(wall), merge(read(wall), stamp))"],
    ["observe takes in the wall", OBSERVE, `${OBSERVE}, last = wall > last.time ? { time: wall, count: 0 } : last`],
    ["a stamp behind the wall is not kept", "if (!newer)", "if (!newer || remote.time < wall)"],
  ],
  restore: [
    ["the stored counter is dropped", "count: counter }", "count: 0 }"],
    ["the last stamp to be restored wins", "(physical - last.time || counter - last.count) > 0", "true"],
  ],
  carry: [
    ["a carry starts at 1", CARRY, "return { time: time + 1, count: 1 }"],
    ["a carry goes on from the wall", CARRY, "return { time: wall + 1, count: 0 }"],
  ],
  wait: [
    ["a waiting clock writes a fifth digit", EXHAUST, "return { time, count: count + 1 };"],
    ["a waiting clock keeps its counter after the wait", EXHAUST, "return { time: time + 1, count: count + 1 };"],
    ["a waiting clock repeats its last timestamp", EXHAUST, "return { time, count };"],
    ["a waiting clock wraps its counter before it waits", EXHAUST, `{ last = { time, count: 0 }; ${EXHAUST} }`],
  ],
  fail: [["the counter has wrapped when it throws", EXHAUST, `{ last = { time, count: 0 }; ${EXHAUST} }`]],
  "fail receive": [["the stamp is merged when it throws", EXHAUST, `{ last = { time, count }; ${EXHAUST} }`]],
  guard: [
    ["there is no guard", AHEAD, "false"],
    ["the guard takes the absolute difference", AHEAD, "Math.abs(remote.time - wall) > limit"],
    ["the guard subtracts without a sign", AHEAD, `remote.time < wall || ${AHEAD}`],
    ["the guard subtracts in 32 bits", AHEAD, "((remote.time - wall) | 0) > limit"],
    ["a stamp at the limit is refused", AHEAD, "remote.time - wall >= limit"],
    ["the guard compares whole seconds", AHEAD, "Math.floor((remote.time - wall) / 1000) > limit / 1000"],
    ["the counter counts as lead", AHEAD, "remote.time - wall + remote.count / 65536 > limit"],
    ["the limit is taken for seconds", AHEAD, "remote.time - wall > limit * 1000"],
    ["the guard measures from the last stamp", AHEAD, "last.time > 0 && remote.time - last.time > limit"],
    ["peers can ratchet the clock ahead", AHEAD, "remote.time - Math.max(wall, last.time) > limit"],
    ["a new clock takes any stamp", AHEAD, `last.time > 0 && ${AHEAD}`],
    ["a stamp that was seen before is refused", "if (!newer)", `if (!newer && !(limit !== null && ${AHEAD}))`],
    ["a refusal is silent", REFUSE, "return last;"],
    ["a stamp is cut down to the limit", REFUSE, "remote.time = wall + limit;"],
    ["a refused stamp is kept", REFUSE, `{ last = remote; ${REFUSE} }`],
    ["a tick fails once the wall steps back", "if (wall >", `${refuseIf("time - wall")} if (wall >`],
    ["a long sleep counts as drift", "if (wall >", `if (time > 0) ${refuseIf("wall - time")} if (wall >`],
  ],
  any_limit: [["a limit of 0 means none", "limit !== null", "limit"]],
  "any_limit carry receive": [["a carry past the limit is refused", CARRY, refuseIf("time + 1 - wall") + CARRY]],
  no_limit: [
    ["no limit means 0", "limit !== null && ", ""],
    ["no limit means a day", `limit !== null && ${AHEAD}`, "remote.time - wall > (limit ?? 864e5)"],
  ],
  compare: [
    ["the node outranks the counter", `${COUNTERS} || ${NODES}`, `${NODES} || ${COUNTERS}`],
    ["the node is ignored", NODES, "0"],
    ["equal stamps are unequal", NODES, "(a.node > b.node ? 1 : -1)"],
    ["times are compared as unpadded text", TIMES, "order(`${a.physical}`, `${b.physical}`)"],
    ["the difference of times has 32 bits", TIMES, "((a.physical - b.physical) | 0)"],
    ["stamps are compared as doubles", COUNTERS, "order(...[a, b].map((s) => s.physical * 65536 + s.counter))"],
    ["counters are signed shorts", COUNTERS, "order(a.counter << 16, b.counter << 16)"],
    ["nodes are signed integers", NODES, "order(parseInt(a.node, 16) | 0, parseInt(b.node, 16) | 0)"],
    ["nodes are sorted as a file manager would", NODES, 'a.node.localeCompare(b.node, "en", { numeric: true })'],
  ],
  "compare parsed": [
    ["text is compared as it came", TIMES, `order(left, right) || ${TIMES}`],
    ["nodes keep their case", "parts[3].toUpperCase()", "parts[3]"],
  ],
  parse: [
    ["lower case is refused", "$/i", "$/"],
    ["a line end may follow", "$/i", "\\n?$/i"],
    ["the time may be short", "[0-9]{15}", "[0-9]+"],
    ["the time may have any script's digits", "/^([0-9]{15})", "/^([0-9\\u0660-\\u0669]{15})"],
    ["any byte may separate", "{4})-", "{4})."],
    ["the counter is read up to a wrong byte", "[0-9A-F]{4}", ".{4}"],
    ["the node may have any letter", "[0-9A-F]{8}", "\\w{8}"],
    ["the counter is read as decimal", "parts[2], 16", "parts[2], 10"],
    ["leading zeros mean octal", "Number(parts[1])", "parseInt(parts[1], 8)"],
    ["the time 0 counts as missing", "if (!parts)", "if (!Number(parts?.[1]))"],
  ],
  encode: [["hex is written in lower case", "(16).toUpperCase()", "(16)"]],
  "encode any_counter": [["the counter may take a fifth digit", " || counter > FULL", ""]],
  packed64: [
    ["the word is made in a double", "(physical << 16n) + BigInt(counter)", "Number(physical) * 65536 + counter"],
    ["the shift has 32 bits", "(physical << 16n)", "BigInt((Number(physical) << 16) >>> 0)"],
    ["the counter spills into the time", " || counter > 65535", ""],
    ["the word is read as a double", "BigInt(`0x${digits}`)", "BigInt(parseInt(digits, 16))"],
    ["the word is read with a sign", "word >> 16n", "BigInt.asIntN(64, word) >> 16n"],
  ],
};
