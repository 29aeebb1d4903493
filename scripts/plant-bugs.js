// Plants bugs in the host, one at a time, and checks that the simulation notices each.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, root } from "../cli/system.js";
import { needRust } from "./tools.js";

const BUGS = [
  ["a lease outlasts its promise", "leases.rs", "const RENEW: u64 = 3_500", "const RENEW: u64 = 9_500"],
  ["an isolate forgets its own write", "leases.rs", "asked.writes >= last_write", "last_write < u64::MAX"],
  ["an old KV value is trusted", "isolate.rs", "edition.revision >= floor", "edition.revision >= floor.min(1)"],
  ["callers with other scopes share a response", "faces.rs", 'key + " " + scope', "key + &scope[..0]"],
  ["a save during a KV write is dropped", "registry/publish.rs", "job.revision == started.revision", "true"],
  ["a stale value stays when the quota is spent", "registry/publish.rs", "started.failures > 0 &&", "false &&"],
  ["a job that failed is dropped from the schedule", "registry/publish.rs", "Ok(Some(job.turn()))", "Ok(None)"],
  [
    "the outbox is forgotten in a restart",
    "registry/publish.rs",
    "Ok(jobs) = self.jobs()",
    "Ok(jobs) = self.jobs().map(|jobs| jobs[..0].to_vec())",
  ],
];

needRust();
process.chdir(root);
const cargo = ["test", "-p", "cardstock-edge", "--test", "simulation"];
for (const [name, file, right, wrong] of BUGS) {
  const path = join("edge/src/host", file);
  const source = readFileSync(path, "utf8");
  try {
    writeFileSync(path, source.replace(right, wrong));
    const compiles = source.includes(right) && output("cargo", ...cargo, "--no-run") !== undefined;
    const isCaught = compiles && output("cargo", ...cargo, "under_faults") === undefined;
    console.log(`${isCaught ? "caught" : compiles ? "MISSED" : "NOT PLANTED"}: ${name}`);
    if (!isCaught) process.exitCode = 1;
  } finally {
    writeFileSync(path, source);
  }
}
