import { LakewrightError } from '../../model/core/errors';
import type { ITerraformDependable } from './cdktf';
import { escapeTemplates } from './escaping';
import { Module, type Dependencies } from './module';
import { addDependency } from './ordering';
import type { Resource } from './provider';

export type Condition = Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;

export interface Statement {
  readonly Sid?: string;
  readonly Effect: 'Allow' | 'Deny';
  readonly Principal?: Readonly<Record<string, string | readonly string[]>>;
  readonly Action: string | readonly string[];
  readonly Resource?: string | readonly string[];
  readonly Condition?: Condition;
}

const documentOf = (statements: readonly string[]): string =>
  `{"Version":"2012-10-17","Statement":[${statements.join()}]}`;

export function policyDocument(statements: readonly Statement[]): string {
  return documentOf(statements.map((statement) => JSON.stringify(statement)));
}

/** `actions('s3', 'GetObject', 'PutObject')`. */
export function actions(service: string, ...names: string[]): string[] {
  return names.map((name) => `${service}:${name}`);
}

export interface Grant {
  readonly condition?: Condition;
  /** What must exist before the permission is used. Whatever waits for the grantee waits for these too. */
  readonly after?: Dependencies;
}

export interface Principal {
  readonly arn: string;
  readonly ready: Dependencies;
}

/** A role or a managed policy: whatever permissions can be granted to. */
export abstract class Grantee extends Module {
  protected abstract readonly policy: Resource<'aws_iam_role_policy'> | Resource<'aws_iam_policy'>;
  /** The roles that hold these permissions. */
  readonly principals: Principal[] = [];
  /** IAM's limit, in characters. */
  protected readonly longestPolicy: number = 10_240;
  private readonly statements = new Map<string, Statement & { readonly Resource: readonly string[] }>();
  /** The same as JSON, because each grant writes the policy again. */
  private readonly written = new Map<string, string>();
  private readonly awaited = new Set<ITerraformDependable>();

  /** Grants with the same actions and condition share a statement, to stay within IAM's size limits. */
  allow(granted: readonly string[], resources: readonly string[], { condition, after = [] }: Grant = {}): void {
    const key = JSON.stringify([granted, condition]);
    const known = this.statements.get(key)?.Resource;
    const Resource = [...new Set([...(known ?? []), ...resources])];
    this.waitFor(after);
    if (Resource.length === known?.length) return;
    this.statements.set(key, { Effect: 'Allow', Action: granted, Resource, Condition: condition });
    this.written.set(key, JSON.stringify(this.statements.get(key)));
    const document = documentOf([...this.written.values()]);
    if (document.length > this.longestPolicy) {
      throw new LakewrightError(
        `The policy of ${this.address} passes IAM's ${this.longestPolicy} characters. Give it fewer datasets, or shorter names.`,
      );
    }
    this.policy.policy = escapeTemplates(document, this);
  }

  /** Whatever waits for the grantee waits for these too. */
  waitFor(dependencies: Dependencies): void {
    for (const dependency of dependencies.filter((each) => !this.awaited.has(each))) {
      this.awaited.add(dependency);
      addDependency(this.policy, dependency);
    }
  }

  /** What has been granted so far. */
  get granted(): readonly (Statement & { readonly Resource: readonly string[] })[] {
    return [...this.statements.values()];
  }

  /** For the `dependsOn` of whatever needs these permissions. */
  get ready(): ITerraformDependable[] {
    return [this.policy];
  }
}
