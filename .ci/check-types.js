// `tsc --noEmit`, less its reports on the unchecked scripts: tsc cannot exclude a file that another imports.

import path from "node:path";
import ts from "typescript";

import unchecked from "./unchecked-scripts.js";

const exempt = new Set(unchecked.map((name) => path.resolve(name)));
const file = ts.readJsonConfigFile("tsconfig.json", ts.sys.readFile);
const config = ts.parseJsonSourceFileConfigFileContent(file, ts.sys, path.resolve());
const program = ts.createProgram({
  rootNames: config.fileNames,
  options: config.options,
  configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(config),
});
const problems = ts
  .getPreEmitDiagnostics(program)
  .filter((problem) => !problem.file || !exempt.has(path.resolve(problem.file.fileName)));

process.stdout.write(ts.formatDiagnostics(problems, ts.createCompilerHost(config.options)));
process.exitCode = problems.length ? 1 : 0;
