// `npm run test:aws`. It is no Jest test, because Jest skips its clean-up when it is interrupted.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAccount } from '../../cli/core/account';
import { findDeclared } from '../../cli/core/project';
import { messageOf, UsageError } from '../../model/core/errors';
import { erasureCheck, pipelineChecks } from './checks';
import { disposablePlatform, type Place } from './platform';
import { outcomeTable, probes, type Outcome } from './probes';
import { Trial } from './trial';

const PATIENCE_MS = 10 * 60_000;
const PAUSE_MS = 15_000;

const COST = `It creates real resources, which AWS bills: a Redshift cluster of one ra3.large node (about 0.55 US dollars an
hour), a Kinesis stream, a VPC endpoint, and a few Glue crawls and one Glue job. Expect about 90 minutes and 3 dollars.`;

const USAGE = `This test deploys the shipped pipelines to your own AWS account, checks them and removes them.
${COST}
Name the account and the region, with an administrator's credentials for it at hand:

  LAKEWRIGHT_TEST_ACCOUNT=111111111111 AWS_REGION=us-east-1 npm run test:aws

To try the dashboards too, name their owner in an account that has QuickSight: LAKEWRIGHT_TEST_QUICKSIGHT=group/NAME
To try Redshift Serverless in place of the cluster: LAKEWRIGHT_TEST_SERVERLESS=1`;

const interruption = new AbortController();
const { signal } = interruption;

async function eventually(check: () => Promise<void>) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(PAUSE_MS, null, { signal })) {
    try {
      return await check();
    } catch {
      // The last attempt's error is the one to show.
    }
  }
  await check();
}

/** Deploys and asks each question in turn. The outcomes so far stay in `outcomes` if it is interrupted. */
async function examine(trial: Trial, outcomes: Outcome[]) {
  async function ask(question: string, answer: () => Promise<string | void>) {
    try {
      outcomes.push({ question, result: 'yes', detail: (await answer()) || undefined });
      console.log(`ok    ${question}`);
      return true;
    } catch (error) {
      signal.throwIfAborted();
      outcomes.push({ question, result: 'no', detail: messageOf(error) });
      console.error(`fail  ${question}: ${messageOf(error)}`);
      return false;
    }
  }
  if (!(await ask('The apply role deploys the lake and the warehouse', () => trial.deploy()))) return;

  const { datasets } = disposablePlatform(trial.place);
  const subject = { environment: trial.place.environment, lakewright: trial.lakewright, eventually };
  const checks = pipelineChecks({ ...subject, inputsOf: (name) => findDeclared(datasets, name).samples });
  for (const [name, check] of Object.entries(checks)) await ask(`The ${name} pipeline equals the local lake`, check);

  const question = 'QuickSight takes the dashboards';
  if (trial.place.quicksightOwner) await ask(question, () => trial.apply('dashboards'));
  else outcomes.push({ question, result: 'not run', detail: 'Set LAKEWRIGHT_TEST_QUICKSIGHT.' });
  await ask("The plan role's second plan is empty", () => trial.planAgain());

  const { write, asReader, widen } = trial;
  for (const [probe, answer] of Object.entries(probes({ ...subject, write, asReader, widen }))) {
    await ask(probe, answer);
  }
  await ask('An erasure leaves the same rows as in the local lake', () => erasureCheck(subject));
}

const removal = ({ folder, place }: Trial) =>
  `LAKEWRIGHT_TEST_ACCOUNT=${place.account} npm run test:aws -- --remove ${JSON.stringify(folder)}`;

async function remove(trial: Trial) {
  const left = await trial.remove();
  if (left.length === 0) console.log('Everything is removed. AWS deletes the KMS keys after 7 days, at no charge.');
  else console.error(`These stacks are left, and still cost money: ${left.join(', ')}. Run:\n  ${removal(trial)}`);
  return left.length === 0;
}

const assertCredentials = (place: Place) => assertAccount(disposablePlatform(place).environments[0]);

async function removeEarlier(folder: string, account: string) {
  if (!existsSync(join(folder, 'place.json'))) throw new UsageError(`${folder} is not the folder of an earlier run.`);
  const trial = new Trial(folder, signal);
  if (trial.place.account !== account)
    throw new UsageError(`${folder} was deployed to account ${trial.place.account}.`);
  await assertCredentials(trial.place);
  return remove(trial);
}

async function deployAndCheck(place: Place) {
  await assertCredentials(place);
  const trial = Trial.create(resolve('.cache/aws', place.environment), place, signal);
  console.log(`Deploying lw-${place.environment} to account ${place.account} in ${place.region}.\n${COST}`);
  console.log(`Terraform writes to ${trial.log}. If this process is killed, run:\n  ${removal(trial)}\n`);
  const outcomes: Outcome[] = [];
  await examine(trial, outcomes).catch((error) => console.error(signal.aborted ? 'Interrupted.' : messageOf(error)));
  const passed = !signal.aborted && outcomes.every(({ result }) => result !== 'no');
  const removed = await remove(trial);
  console.log(
    `\nIn ${place.region}, on ${new Date().toISOString().slice(0, 10)}:\n\n${outcomeTable(outcomes, place.account)}`,
  );
  return removed && passed;
}

async function main(args: string[]) {
  const {
    LAKEWRIGHT_TEST_ACCOUNT: account = '',
    AWS_REGION: region,
    LAKEWRIGHT_TEST_QUICKSIGHT: quicksightOwner,
  } = process.env;
  if (!/^\d{12}$/.test(account)) throw new UsageError(USAGE);
  if (args.length === 2 && args[0] === '--remove') return removeEarlier(resolve(args[1]), account);
  if (args.length > 0 || !region) throw new UsageError(USAGE);
  return deployAndCheck({
    environment: `t${randomBytes(4).toString('hex')}`,
    account,
    region,
    quicksightOwner,
    serverless: Boolean(process.env.LAKEWRIGHT_TEST_SERVERLESS),
  });
}

for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(name, () => {
    console.error('Stopping. What was deployed is removed first, which can take 20 minutes.');
    interruption.abort();
  });
}
// A closed terminal must not end the removal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => interruption.abort());

main(process.argv.slice(2)).then(
  (succeeded) => (process.exitCode = succeeded ? 0 : 1),
  (error) => {
    console.error(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  },
);
