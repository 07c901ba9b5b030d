const vm = require('node:vm');

const { compileFunction } = vm;
const compiled = new Map();

/** Jest compiles each module again for each test file. A script is compiled once, and runs in any file's sandbox. */
vm.compileFunction = (source, parameters, options = {}) => {
  const { filename, parsingContext } = options;
  if (!parsingContext || source.startsWith('#!')) return compileFunction(source, parameters, options);
  const start = `(function (${parameters}) {`;
  let known = compiled.get(filename);
  if (known?.source !== source || known.start !== start) {
    const script = new vm.Script(`${start}\n${source}\n})`, { filename, lineOffset: -1 });
    compiled.set(filename, (known = { source, start, script }));
  }
  return known.script.runInContext(parsingContext);
};
