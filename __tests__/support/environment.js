const { AsyncLocalStorage } = require('node:async_hooks');
const { setFlagsFromString } = require('node:v8');
const { TestEnvironment } = require('jest-environment-node');
require('./compile-once');

// Each test file loads the code afresh, so most of what V8 optimizes is soon thrown away. Later releases lack the flag.
if (process.version.startsWith('v20.')) setFlagsFromString('--interrupt-budget=2000000');

const stores = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...given) {
  stores.add(this);
  return run.apply(this, given);
};

/**
 * Jest makes an AsyncLocalStorage for each test file and never disables it. Node 20 visits them all for each promise,
 * which after forty files makes a promise twenty times as slow.
 */
module.exports = class extends TestEnvironment {
  async teardown() {
    for (const store of stores) store.disable();
    stores.clear();
    await super.teardown();
  }
};
