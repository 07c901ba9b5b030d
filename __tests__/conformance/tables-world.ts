import {
  CreateDatabaseCommand,
  CreateTableCommand,
  DeleteTableCommand,
  DeleteTableVersionCommand,
  GlueClient,
} from '@aws-sdk/client-glue';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { strFromU8, unzipSync } from 'fflate';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHandler } from '../../lambda/tables';
import { S3Store } from '../../runtime/s3-store';
import { athenaOn } from '../engine/query/athena-on-trino';
import { tableInput } from '../support/glue';
import { startMoto, startTrino } from '../support/servers';
import { runStateMachine } from '../support/state-machine';
import { synthesized } from '../support/synth';
import { startProxy } from './deployed/proxy';

/** The synthesized table writer, on moto's Glue and S3 with Trino for Athena. */
export async function startWriterWorld({ names }) {
  const moto = await startMoto();
  const trino = await startTrino(moto, names.database);
  const athena = athenaOn(trino);
  const glue = new GlueClient({ endpoint: moto.url });
  const bucket = new S3Store(names.bucket('lake'), { endpoint: moto.url });
  await bucket.client.send(new CreateBucketCommand({ Bucket: bucket.bucket }));
  const DatabaseName = names.database;
  await glue.send(new CreateDatabaseCommand({ DatabaseInput: { Name: DatabaseName } }));
  await trino.query('SELECT count(*) FROM system.runtime.nodes');

  const running = new Set();
  /** A test sets one to stand between the writer and an Athena call, or between the machine and a task. */
  const hooks = {};
  const hooked = (name, call) => (input) => (hooks[name] ? hooks[name](() => call(input), input) : call(input));
  const standIns = Object.entries(athena.calls).map(([name, call]) => [`athena:${name}`, hooked(name, call)]);
  const describeExecution = ({ executionArn }) => ({ status: running.has(executionArn) ? 'RUNNING' : 'FAILED' });
  // moto deletes versions only one at a time.
  async function deleteVersions({ VersionIds, ...table }) {
    for (const VersionId of VersionIds) await glue.send(new DeleteTableVersionCommand({ ...table, VersionId }));
    return {};
  }
  const others = { 'states:DescribeExecution': describeExecution, 'glue:BatchDeleteTableVersion': deleteVersions };
  const proxy = await startProxy(moto, { ...Object.fromEntries(standIns), ...others }, () => {});
  Object.assign(process.env, { AWS_ENDPOINT_URL: proxy.url, LAKEWRIGHT_DEPLOYMENT: names.prefix });

  let stack, handler;
  /** Does what an apply does: the function, its invocation, and then the tables and views. */
  async function apply(lists) {
    stack = synthesized(lists)('lake');
    const zip = readFileSync(join(stack.folder, stack.resources['aws_lambda_function.tables-writer'].filename));
    handler = createHandler(JSON.parse(strFromU8(unzipSync(zip)['settings.json'])));
    await handler(JSON.parse(stack.resources['aws_lambda_invocation.tables-setup'].input));
    for (const table of stack.ofType('aws_glue_catalog_table')) {
      await glue.send(new DeleteTableCommand({ DatabaseName, Name: table.name })).catch(() => {});
      await glue.send(new CreateTableCommand({ DatabaseName, TableInput: tableInput(table) }));
    }
    return stack;
  }

  /** Runs the state machine. `sent` has the statements that Athena got meanwhile, and `announced` the events' tables. */
  async function run(request = {}) {
    const Id = names.arn('states', `execution:${names.shared('tables')}:${randomUUID()}`);
    const [before, announced] = [athena.executions.length, []];
    const tasks = {
      Write: hooked('Write', (event) => handler(event)),
      Announce: hooked('Announce', ({ Entries }) => announced.push(...Entries[0].Detail.tables)),
    };
    running.add(Id);
    const definition = JSON.parse(stack.resources['aws_sfn_state_machine.tables-machine'].definition);
    const ending = await runStateMachine(definition, request, tasks, { Execution: { Id } });
    running.delete(Id);
    return { ...ending, announced, sent: athena.executions.slice(before) };
  }

  const stop = () => [proxy, trino, moto].forEach((server) => server.stop());
  return { trino, glue, bucket, hooks, calls: proxy.calls, apply, run, stop };
}
