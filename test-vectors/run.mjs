// node run.mjs ADAPTER.mjs [VECTORS.json]
// Checks your implementation against the vectors. README.md says what an adapter exports.
import { pathToFileURL } from "node:url";
import { load, results } from "./runner.mjs";

// Each call of the adapter starts this timer again. Without it, a promise that never settles would end the run with
// no word, or hang it if the adapter has a timer of its own.
let awaited;
const watchdog = setTimeout(() => {
  console.error(`${awaited}: the adapter's promise did not settle within 10 s`);
  exit(2);
}, 10_000);
function beforeCall(place) {
  awaited = place;
  watchdog.refresh();
}

/** Ends the process once its output is written, whatever the adapter has left running. */
function exit(status) {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
}

async function main(adapterPath, vectorsPath = new URL("hlc.json", import.meta.url), ...extra) {
  if (!adapterPath || extra.length > 0) throw new Error("usage: node run.mjs ADAPTER.mjs [VECTORS.json]");
  const vectors = load(vectorsPath);
  beforeCall(`loading ${adapterPath}`);
  const adapter = await import(pathToFileURL(adapterPath)).catch((error) => {
    throw new Error(`${adapterPath} cannot be loaded: ${error}`);
  });
  const totals = { passed: 0, failed: 0, skipped: 0 };
  const failures = [];
  for await (const { verdict, cases = 1, text } of results(adapter, vectors, beforeCall)) {
    totals[verdict] += cases;
    if (verdict === "skipped") console.log("skipped", text);
    if (verdict === "failed") failures.push(text);
  }
  for (const text of failures) console.log("FAILED", text);
  console.log(`cases passed: ${totals.passed}, failed: ${totals.failed}, skipped: ${totals.skipped}`);
  if (totals.passed + totals.failed === 0) throw new Error("nothing was checked, as every case was skipped");
  return totals.failed === 0 ? 0 : 1;
}

try {
  exit(await main(...process.argv.slice(2)));
} catch (error) {
  console.error(error.message);
  exit(2);
}
