import type { Names } from '../../model/core/names';

type Path = `$${string}`;
/** Keys that end in `.$` take a path or an intrinsic function. */
export type Template = Readonly<Record<string, unknown>>;
type Transition = { readonly Next: string } | { readonly End: true };

export interface Retrier {
  readonly ErrorEquals: readonly string[];
  readonly IntervalSeconds?: number;
  readonly MaxAttempts?: number;
  readonly BackoffRate?: number;
  readonly MaxDelaySeconds?: number;
  readonly JitterStrategy?: 'FULL';
}

export interface Catcher {
  readonly ErrorEquals: readonly string[];
  readonly ResultPath?: Path | null;
  readonly Next: string;
}

interface Flow {
  readonly InputPath?: Path;
  readonly Parameters?: Template;
  readonly ResultPath?: Path | null;
  readonly OutputPath?: Path;
}

interface Work extends Flow {
  readonly ResultSelector?: Template;
  readonly Retry?: readonly Retrier[];
  readonly Catch?: readonly Catcher[];
}

export type TaskOptions = Work & { readonly TimeoutSeconds?: number } & Transition;
export type Task = { readonly Type: 'Task'; readonly Resource: string } & TaskOptions;

type Comparison = `${'String' | 'Numeric' | 'Timestamp'}${'Equals' | `${'Less' | 'Greater'}Than${'' | 'Equals'}`}`;
type Operator = Comparison | `${Comparison}Path` | 'BooleanEquals' | 'StringMatches' | 'IsPresent' | 'IsNull';

export type Test =
  | ({ readonly Variable: Path } & Partial<Record<Operator, string | number | boolean>>)
  | { readonly And: readonly Test[] }
  | { readonly Or: readonly Test[] }
  | { readonly Not: Test };

export type State =
  | Task
  | ({ readonly Type: 'Pass'; readonly Result?: unknown } & Flow & Transition)
  | ({ readonly Type: 'Wait' } & ({ readonly Seconds: number } | { readonly SecondsPath: Path }) & Transition)
  | { readonly Type: 'Choice'; readonly Choices: readonly (Test & { Next: string })[]; readonly Default: string }
  | ({
      readonly Type: 'Map';
      readonly ItemsPath?: Path;
      readonly ItemSelector?: Template;
      readonly MaxConcurrency?: number;
      readonly ItemProcessor: Definition;
    } & Work &
      Transition)
  | ({ readonly Type: 'Parallel'; readonly Branches: readonly Definition[] } & Work & Transition)
  | { readonly Type: 'Succeed' }
  | {
      readonly Type: 'Fail';
      readonly Error?: string;
      readonly ErrorPath?: Path;
      readonly Cause?: string;
      readonly CausePath?: Path;
    };

export type States = Readonly<Record<string, State>>;

/** Amazon States Language, with JSONPath. */
export interface Definition {
  readonly Comment?: string;
  readonly StartAt: string;
  readonly TimeoutSeconds?: number;
  readonly States: States;
}

/** Backs off with jitter, so that runs which failed together do not return together. */
export function retry(errors: readonly string[], attempts: number, firstWaitSeconds = 2): Retrier {
  return {
    ErrorEquals: errors,
    IntervalSeconds: firstWaitSeconds,
    MaxAttempts: attempts,
    BackoffRate: 2,
    MaxDelaySeconds: 300,
    JitterStrategy: 'FULL',
  };
}

/** Calls a service, as in `callService(names, 'aws-sdk:glue:getTable', …)` or `'glue:startJobRun.sync'`. */
export function callService({ partition }: Pick<Names, 'partition'>, action: string, options: TaskOptions): Task {
  return { Type: 'Task', Resource: `arn:${partition}:states:::${action}`, ...options };
}

/**
 * A back-fill starts thousands of runs at once, and a new account runs ten functions. The waits outlast any run, and
 * are long so that the waiting runs leave room for streams' validators.
 */
const WHILE_THROTTLED: Retrier = { ...retry(['Lambda.TooManyRequestsException'], 500), MaxDelaySeconds: 900 };
const LAMBDA_FAULTS = ['Service', 'AWSLambda', 'SdkClient'].map((kind) => `Lambda.${kind}Exception`);

/**
 * Invokes a function with `Parameters` as its event, and gives its reply as the result. Throttling and faults of the
 * Lambda service are retried, before any retriers of your own.
 */
export function invoke(target: { readonly arn: string }, { Retry = [], ...options }: TaskOptions): Task {
  return {
    Type: 'Task',
    Resource: target.arn,
    Retry: [WHILE_THROTTLED, retry(LAMBDA_FAULTS, 20), ...Retry],
    ...options,
  };
}

/** The first test that holds picks the next state. */
export function choose(choices: readonly (readonly [test: Test, next: string])[], otherwise: string): State {
  return { Type: 'Choice', Choices: choices.map(([test, Next]) => ({ ...test, Next })), Default: otherwise };
}

export function present(path: Path): Test {
  return { Variable: path, IsPresent: true };
}

/** False, and no error, where the path is absent. */
export function equals(path: Path, value: string | boolean): Test {
  const comparison = typeof value === 'string' ? { StringEquals: value } : { BooleanEquals: value };
  return { And: [present(path), { Variable: path, ...comparison }] };
}

export function fail(error: string, cause: string | { readonly path: Path }): State {
  return { Type: 'Fail', Error: error, ...(typeof cause === 'string' ? { Cause: cause } : { CausePath: cause.path }) };
}
