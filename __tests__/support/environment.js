const { AsyncLocalStorage } = require('node:async_hooks');
const { TestEnvironment } = require('jest-environment-node');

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
