import { awsFiles } from 'lakewright';
import { gzipSync } from 'node:zlib';
import { describeConversion } from '../../../model/files/read-results';
import { useReader } from '../../ingest/support';

const { convert } = useReader();

async function land(options, text) {
  const { faults, values, undeclaredColumns, parts } = await convert(gzipSync(text), options, {
    now: Date.UTC(2026, 5),
  });
  expect(faults).toEqual([]);
  return { rows: await values(), undeclaredColumns, days: parts.map(({ partition }) => partition) };
}

test('CloudTrail lands one row for each event, also with a field that AWS has added since', async () => {
  const event = { eventTime: '2026-02-03T04:05:06Z', eventID: 'e', readOnly: true, sourceIPAddress: '192.0.2.1' };
  const userIdentity = {
    type: 'AssumedRole',
    accountId: '000011112222',
    sessionContext: { attributes: { mfaAuthenticated: 'false' } },
  };
  const Records = [
    { ...event, userIdentity, requestParameters: { size: 1.5 }, responseElements: null },
    { ...event, eventTime: '2026-02-04T00:00:00Z', sessionCredentialFromConsole: 'true', brandNew: 1 },
  ];
  const { rows, undeclaredColumns, days } = await land(awsFiles.cloudTrail, JSON.stringify({ Records }));
  expect(rows).toMatchObject([
    {
      event_time: '2026-02-03 04:05:06',
      source_ip_address: '192.0.2.1',
      request_parameters: '{"size":1.5}',
      response_elements: null,
    },
    { session_credential_from_console: 'true', user_identity: null },
  ]);
  expect(rows[0].user_identity).toMatch(/000011112222.*mfaAuthenticated/);
  expect([undeclaredColumns, days]).toEqual([['brandNew'], ['2026-02-03', '2026-02-04']]);
});

test('VPC Flow Logs land by their header, with dashes as null', async () => {
  const lines = [
    'version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status',
    '2 000011112222 eni-1 10.0.0.1 10.0.0.2 49152 443 6 3 180 1770000000 1770000060 ACCEPT OK',
    '2 unknown eni-1 - - - - - - - 1770000000 1770000060 - SKIPDATA',
  ];
  expect((await land(awsFiles.vpcFlowLogs, `${lines.join('\n')}\n`)).rows).toMatchObject([
    { account_id: '000011112222', bytes: '180', start_time: '2026-02-02 02:40:00', end_time: '2026-02-02 02:41:00' },
    { srcaddr: null, bytes: null, log_status: 'SKIPDATA' },
  ]);
});

test('a file that is no flow log is refused with the delimiter that was tried, and an empty one lands without a note', async () => {
  const { faults } = await convert('Some other text\n', awsFiles.vpcFlowLogs);
  expect(faults[0].cause).toContain('with the delimiter " ".');
  expect(describeConversion('empty.gz', await convert(gzipSync(''), awsFiles.vpcFlowLogs))).toEqual([]);
});

describe("a load balancer's log", () => {
  const line = (more) =>
    'h2 2026-02-03T04:05:06.000007Z app/shop/1a 192.0.2.1:5000 - -1 -1 1.234 502 - 34 366 ' +
    '"GET https://shop.example:443/?q=\\x22a,b HTTP/2.0" "Agent/1 (a, b)" - - - "Root=1-2" "-" "-" -1 ' +
    `2026-02-03T04:05:05.900000Z "forward" "-" "-" "-" "-" "-" "-"${more}\n`;

  test.each([
    ['before its last fields were added', '', { conn_trace_id: null }, []],
    ['with every field', ' TID_1 "a" "b" "c"', { conn_trace_id: 'TID_1', request_transform_status: 'c' }, []],
    [
      'with a field that AWS has added since',
      ' TID_1 "a" "b" "c" new',
      { request_transform_status: 'c' },
      ['column_34'],
    ],
  ])('lands %s', async (_what, more, last, undeclared) => {
    const { rows, undeclaredColumns } = await land(awsFiles.albLogs, line(more).repeat(2));
    const request = 'GET https://shop.example:443/?q=\\x22a,b HTTP/2.0';
    const row = {
      request,
      user_agent: 'Agent/1 (a, b)',
      target: null,
      response_processing_time: '1.234',
      domain_name: null,
      ...last,
    };
    expect(rows).toMatchObject([row, row]);
    expect(undeclaredColumns).toEqual(undeclared);
  });

  test('has a row that is cut off rejected, and needs fieldsVary to have fewer fields', async () => {
    const text = `${line('')}h2 2026-02-03T04:05:06Z app/shop/1a\n`;
    expect(await convert(text, awsFiles.albLogs)).toMatchObject({ rows: 1, rejectedRows: 1 });
    const read = { ...awsFiles.albLogs.read, fieldsVary: false };
    expect(await convert(line(''), { ...awsFiles.albLogs, read, maxRejectedRows: 0 })).toMatchObject({
      status: 'refused',
    });
  });
});

test('CloudFront lands by its #Fields line', async () => {
  const fields =
    'date time x-edge-location sc-bytes c-ip cs(Host) sc-status cs(User-Agent) time-taken sc-range-end asn';
  const values = [
    '2026-02-03',
    '04:05:06',
    'OSL50-P1',
    '392',
    '192.0.2.1',
    'd1.cloudfront.net',
    '000',
    'A%20b',
    '1.002',
    '-',
    '1',
  ];
  expect(
    (await land(awsFiles.cloudFrontLogs, `#Version: 1.0\n#Fields: ${fields}\n${values.join('\t')}\n`)).rows,
  ).toMatchObject([
    {
      date: '2026-02-03',
      time: '04:05:06',
      cs_host: 'd1.cloudfront.net',
      sc_status: '000',
      time_taken: '1.002',
      sc_range_end: null,
    },
  ]);
});

test('a DynamoDB export lands the declared attributes, and an empty part of it no rows', async () => {
  const options = { ...awsFiles.dynamoDbExport, columns: { pk: 'string', total: 'decimal(20,2)', note: 'string' } };
  const items = [{ pk: { S: 'a' }, total: { N: '123456789012345678.10' }, other: { BOOL: true } }, { pk: { S: 'b' } }];
  expect((await land(options, items.map((Item) => `${JSON.stringify({ Item })}\n`).join(''))).rows).toEqual([
    { pk: 'a', total: '123456789012345678.10', note: null },
    { pk: 'b', total: null, note: null },
  ]);
  expect((await land(options, '')).rows).toEqual([]);
});
