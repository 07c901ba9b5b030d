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

/** These need no other tool, but try so many large files, faults or state machine runs that they go with the slow tests. */
const SWEEPS = [
  'expiry/files',
  'expiry/history',
  'landing/pieces',
  'landing/workflows',
  'repair/faults',
  'tables/writer',
].map((name) => `<rootDir>/__tests__/engine/${name}.test.ts`);

module.exports = {
  maxWorkers: '100%',
  testSequencer: '<rootDir>/__tests__/support/longest-first.js',
  testTimeout: 120_000,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      moduleNameMapper: { ...shared.moduleNameMapper, '^archiver$': '<rootDir>/__tests__/support/unused-package.js' },
      // Looking up a global in Jest's sandbox is slow, so these are handed to each module instead.
      sandboxInjectedGlobals: 'Array Error JSON Map Math Number Object Promise Set String Symbol'.split(' '),
      testMatch: ['<rootDir>/__tests__/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/__tests__/(conformance|aws)/', ...SWEEPS],
    },
    { ...shared, displayName: 'conformance', testMatch: ['<rootDir>/__tests__/conformance/**/*.test.ts', ...SWEEPS] },
  ],
};
