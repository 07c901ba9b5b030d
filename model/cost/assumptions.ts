/** What the declarations and AWS's prices leave open. Each is printed with an estimate that rests on it. */
export const ASSUMED = {
  /** How many times smaller rows are in Parquet or gzip. */
  compression: 5,
  /** How long a packing sender collects rows. */
  packingSeconds: 1,
  validator: { batchBytes: 2 ** 20, batchSeconds: 60, secondsPerCall: 0.05, rowsPerSecond: 100_000 },
  converter: { calls: 3, secondsPerFile: 3, bytesPerSecond: 30 * 2 ** 20, transitions: 10, writes: 10 },
  /** A file in a batch takes a call that notes it, two writes and two listings. A scheduled run takes two calls. */
  batches: { secondsPerFile: 0.12, writesPerFile: 4, callsPerRun: 2, secondsPerRun: 0.5, transitionsPerRun: 8 },
  /** A copy takes two writes and a listing. S3 lists a thousand keys in each request. */
  importer: { secondsPerFile: 0.3, writesPerFile: 3, secondsPerListing: 0.3, transitionsPerRun: 4 },
  pollSeconds: 2,
  /** A crawl bills ten minutes at least. */
  crawlDpuHours: 1 / 6,
  /** Two workers for two minutes. */
  jobDpuHours: 4 / 60,
  folderTransitions: 60,
  /** The size of a derived or keyed table, as a share of its sources'. */
  tableShare: 0.1,
  transitionsPerRefresh: 15,
  /** Serverless bills a minute at least, at its base capacity. */
  serverlessMinutesPerLoad: 2,
  /** Of a warehouse run that finds nothing to do, and of one that loads a file and exports it. */
  warehouseTransitions: { idle: { cluster: 15, serverless: 4 }, loading: 80 },
  /** Of each scheduled run that looks for work, whether or not it finds any. */
  upkeep: {
    views: { transitions: 3, seconds: 2 },
    tables: { transitions: 6, seconds: 2 },
    erase: { transitions: 30, seconds: 20 },
    expiry: { transitions: 20, seconds: 20 },
  },
} as const;

export const NOTES = {
  compression: `Stored rows are ${ASSUMED.compression} times smaller than sent ones.`,
  stream: `A stream writes to one partition at a time, and its validator checks ${ASSUMED.validator.rowsPerSecond.toLocaleString('en-US')} rows a second.`,
  packing: "A packed stream's rows all come through one of Lakewright's senders, which collects them for a second.",
  poller: `A poll takes ${ASSUMED.pollSeconds} seconds.`,
  converter: `A file takes ${ASSUMED.converter.secondsPerFile} seconds to convert, and one more for every 30 MB.`,
  batches: `Files of up to 1 MiB land in batches, where each takes ${ASSUMED.batches.secondsPerFile} seconds.`,
  imports: 'The bucket of an import keeps every file, and each scheduled listing reads all their names.',
  folder: 'A folder without a schedule is run once a day. A run takes ten minutes for each crawl, and two for its job.',
  exports: 'An export gains one partition a day at most, and each takes a crawl of ten minutes.',
  serverless: 'Serverless works for two minutes on each landed file. Your queries and dashboards add to that.',
  scans: 'A scheduled query reads every column of what it scans.',
  tables:
    'A derived or keyed table is a tenth the size of its sources. An incremental refresh finds one period changed.',
  uncounted:
    "Not counted: your own queries, repairs and erasures, QuickSight's users and SPICE capacity, logs, data transfer, tax and free allowances.",
} as const;
