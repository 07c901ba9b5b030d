import { packages } from '../../package-lock.json';
import { dependencies } from '../../package.json';

// The SDK's later releases need Node 22. Its clients ask for their parts by open ranges, and a user's install has no
// lock of ours, so each part is a pinned dependency too. npm then gives the clients that version.
test('every part of the AWS SDK that a user installs is pinned, at the one version that the tests run', () => {
  const locked = Object.entries(packages)
    .filter(([path, { dev }]) => /@(aws-sdk|smithy)\/[^/]+$/.test(path) && !dev)
    .map(([path, { version }]) => [path.slice('node_modules/'.length), version]);
  expect(locked.length).toBeGreaterThan(30);
  expect(dependencies).toMatchObject(Object.fromEntries(locked));
});
