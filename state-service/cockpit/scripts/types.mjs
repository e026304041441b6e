// Writes the API's types from what `echod openapi` prints.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import openapiTypes, { astToString } from "openapi-typescript";

const echod = process.env.ECHOD ?? "../../target/debug/echod";
const description = JSON.parse(execFileSync(echod, ["openapi"], { maxBuffer: 1 << 26 }));
const types = await openapiTypes(description, {
  alphabetize: true,
  defaultNonNullable: false,
  emptyObjectsUnknown: true,
});
writeFileSync("src/api/schema.d.ts", `// Written by \`npm run types\`.\n${astToString(types)}`);
