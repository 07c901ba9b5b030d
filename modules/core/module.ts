import { Construct } from 'constructs';
import type { Deployment } from '../../model/platform/deployment';
import { resourceFinder } from './addresses';
import type { ITerraformDependable, TerraformResource } from './cdktf';
import { escapeTemplates } from './escaping';
import { applyEnvironment } from './host-stack';
import { addDependency } from './ordering';
import { resourceClass, type Resource, type ResourceConfig, type ResourceType } from './provider';

/** Resources that must exist first. Names and ARNs are computed, so Terraform cannot infer the order from them. */
export type Dependencies = readonly ITerraformDependable[];

/** A construct whose resources have readable addresses that depend on declared names alone. */
export class Module extends Construct {
  /** Starts the name of each of its resources, as in `stream-weather-validator`. */
  readonly address: string;

  constructor(
    scope: Construct,
    id: string,
    readonly deployment: Deployment,
  ) {
    super(scope, id);
    this.address = scope instanceof Module ? `${scope.address}-${id}` : id;
  }

  /** Adds `<type>.<address>[-part]`. Every string in `config` reaches AWS as it is written. */
  add<T extends ResourceType>(type: T, config: ResourceConfig<T>, part?: string): Resource<T> {
    const create = resourceClass(type) as new (scope: Construct, id: string, config: unknown) => TerraformResource;
    const { dependsOn } = config;
    const resource = new create(this, part ? `${type}.${part}` : type, {
      ...escapeTemplates(config, this),
      dependsOn: dependsOn && [],
    });
    for (const dependency of dependsOn ?? []) addDependency(resource, dependency);
    resource.overrideLogicalId(part ? `${this.address}-${part}` : this.address);
    applyEnvironment(resource, this.deployment);
    return resource as Resource<T>;
  }

  /** A scope for modules that `resource` finds here, although their addresses do not start with this one's. */
  protected unprefixed(id: string): Construct {
    return new Construct(this, id);
  }

  /** The `lifecycle` of whatever holds data. */
  get protection(): { preventDestroy: true } | undefined {
    return this.deployment.environment.disposable ? undefined : { preventDestroy: true };
  }

  /** The escape hatch: the CDKTF resource at an address such as `aws_kinesis_stream.stream-people`. */
  resource(address: string): TerraformResource {
    return resourceFinder(this)(address);
  }
}
