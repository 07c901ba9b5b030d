const shared = {
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }],
  },
  moduleNameMapper: {
    '^lakewright$': '<rootDir>/index.ts',
    '^lakewright/cdktf$': '<rootDir>/stacks/index.ts',
    '^lakewright/producer$': '<rootDir>/producer/index.ts',
    '^lakewright/testing$': '<rootDir>/testing/index.ts',
  },
  modulePathIgnorePatterns: ['<rootDir>/(dist|cdktf.out|.cache)/'],
  testEnvironment: '<rootDir>/__tests__/support/environment.js',
  globalSetup: '<rootDir>/__tests__/support/build.ts',
  setupFiles: ['<rootDir>/__tests__/support/offline.ts'],
};

/** These need only Node too, but try many large files, faults or whole lakes. */
const LONG = [
  'expiry/files',
  'expiry/history',
  'expiry/streams',
  'landing/batch-protocol',
  'landing/pieces',
  'landing/workflows',
  'privacy/changes',
  'privacy/files',
  'privacy/keyed',
  'privacy/numbers',
  'privacy/whole-lake',
  'repair/faults',
  'repair/repairs',
  'stream-runs/plain-rows',
  'tables/writer',
  'warehouse/local',
].map((name) => `<rootDir>/__tests__/engine/${name}.test.ts`);

const withNodeAlone = {
  ...shared,
  moduleNameMapper: { ...shared.moduleNameMapper, '^archiver$': '<rootDir>/__tests__/support/unused-package.js' },
  // Looking up a global in Jest's sandbox is slow, so these are handed to each module instead.
  sandboxInjectedGlobals: 'Array Error JSON Map Math Number Object Promise Set String Symbol'.split(' '),
};

module.exports = {
  maxWorkers: '100%',
  testSequencer: '<rootDir>/__tests__/support/longest-first.js',
  testTimeout: 120_000,
  projects: [
    {
      ...withNodeAlone,
      displayName: 'unit',
      testMatch: ['<rootDir>/__tests__/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/__tests__/(conformance|aws)/', ...LONG],
    },
    { ...withNodeAlone, displayName: 'long', testMatch: LONG },
    { ...shared, displayName: 'conformance', testMatch: ['<rootDir>/__tests__/conformance/**/*.test.ts'] },
  ],
};
