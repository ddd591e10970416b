// Run the Khronos validator on each file named, and print its errors and warnings as JSON.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

// Node reads small files into a shared pool, whose offset the validator ignores.
const read = (path) => new Uint8Array(readFileSync(path));

const findings = [];
for (const path of process.argv.slice(2)) {
  const report = await validator.validateBytes(read(path), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => read(join(dirname(path), decodeURIComponent(uri))),
  });
  const serious = report.issues.messages.filter((message) => message.severity <= 1);
  findings.push(...serious.slice(0, 20).map((m) => `${path}: ${m.code} at ${m.pointer}: ${m.message}`));
}
console.log(JSON.stringify(findings));
