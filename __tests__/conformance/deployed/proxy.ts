import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';

export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  // A busy client would otherwise reuse a connection just as it is closed.
  server.keepAliveTimeout = 0;
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

function callOf({ method, url, headers }, body: Buffer) {
  const [, caller, service] = /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)/.exec(headers.authorization);
  const operation = headers['x-amz-target']?.split('.').at(-1);
  if (operation) return { caller, service, operation, input: JSON.parse(body) };
  const { pathname, searchParams: query } = new URL(url, 'http://127.0.0.1');
  const [, bucket, ...path] = pathname.split('/').map(decodeURIComponent);
  if (service === 'quicksight') {
    const input = { DataSetId: path[2], IngestionId: path[4] };
    return { caller, service, operation: method === 'PUT' ? 'CreateIngestion' : 'DescribeIngestion', input };
  }
  const deleted = query.has('delete') ? String(body).match(/(?<=<Key>).*?(?=<\/Key>)/g) : undefined;
  const source = headers['x-amz-copy-source'] && decodeURIComponent(headers['x-amz-copy-source']);
  const ofVersions = deleted && String(body).includes('<VersionId>');
  return { caller, service, method, bucket, key: path.join('/'), query, deleted, ofVersions, source };
}

/**
 * Stands before moto and records every call. `standIns` answer the JSON calls that they name, like
 * `'states:StartExecution'`, and `onStored` hears of each object that S3 has stored.
 */
export async function startProxy(moto, standIns, onStored) {
  const calls = [];
  const server = await serve(async (incoming, reply) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming);
    const call = callOf(incoming, body);
    calls.push(call);
    const standIn = standIns[`${call.service}:${call.operation}`];
    if (standIn) {
      return (async () => standIn(call.input))().then(
        (output) => reply.end(JSON.stringify(output)),
        ({ name, message }) => reply.writeHead(400).end(JSON.stringify({ __type: name, message })),
      );
    }
    const forwarded = request(moto.url + url, { method, headers, agent: false }, (answer) => {
      const version = answer.headers['x-amz-version-id'];
      if (version && ['PUT', 'POST'].includes(method)) onStored(call.bucket, call.key, version);
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    });
    forwarded.on('error', () => reply.destroy()).end(body);
  });
  return { ...server, calls };
}
