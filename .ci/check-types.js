// `tsc --noEmit`, less its reports on the unchecked scripts: tsc cannot exclude a file that another imports.

import path from "node:path";
import ts from "typescript";

import unchecked from "./unchecked-scripts.js";

const exempt = new Set(unchecked.map((name) => path.resolve(name)));

function check(configName) {
  const file = ts.readJsonConfigFile(configName, ts.sys.readFile);
  const config = ts.parseJsonSourceFileConfigFileContent(file, ts.sys, path.dirname(path.resolve(configName)));
  const program = ts.createProgram({
    rootNames: config.fileNames,
    options: config.options,
    configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(config),
  });
  const problems = ts
    .getPreEmitDiagnostics(program)
    .filter((problem) => !problem.file || !exempt.has(path.resolve(problem.file.fileName)));
  process.stdout.write(ts.formatDiagnostics(problems, ts.createCompilerHost(config.options)));
  if (problems.length) process.exitCode = 1;
}

check("tsconfig.json");
// A worker's globals clash with a page's.
check(".ci/tsconfig.worker.json");
