// Compiles src/ twice: as ES modules and as CommonJS, each with its declarations.

import { rmSync, writeFileSync } from "node:fs";
import ts from "typescript";

const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent({ ...config, include: ["src"] }, ts.sys, ".");
// `npm run lint` checks the types.
const emitting = { ...options, noEmit: false, noCheck: true, declaration: true, stripInternal: true };
const commonJs = { module: ts.ModuleKind.CommonJS, moduleResolution: ts.ModuleResolutionKind.Node10 };

rmSync("dist", { recursive: true, force: true });
for (const format of [{ outDir: "dist/esm" }, { outDir: "dist/cjs", ...commonJs }]) {
  const { emitSkipped } = ts.createProgram(fileNames, { ...emitting, ...format }).emit();
  if (emitSkipped) throw new Error(`${format.outDir} was not written. Run \`npm run lint\` to see why.`);
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
