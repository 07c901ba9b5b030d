import type { Construct } from 'constructs';
import { addressOf } from './addresses';
import { Aspects, dependable, TerraformResource, TerraformStack, type ITerraformDependable } from './cdktf';
import type { ResourceType } from './provider';

/** Adds to a resource's `depends_on`. In its own stack an address will do, where cdktf would make and resolve two tokens. */
export function addDependency(resource: TerraformResource, dependency: ITerraformDependable): void {
  const isNear = TerraformResource.isTerraformResource(dependency) && dependency.cdktfStack === resource.cdktfStack;
  (resource.dependsOn ??= []).push(isNear ? addressOf(dependency) : dependable(dependency));
}

/**
 * Makes `resource` wait for those of its stack that have one of these types, whenever they are added. It is for what a
 * module finds by name, and which is usually in a stack that was applied before.
 */
export function waitForTypes(resource: TerraformResource, types: readonly ResourceType[]): void {
  const visit = (each: Construct): void => {
    if (TerraformResource.isTerraformResource(each) && types.includes(each.terraformResourceType as ResourceType))
      addDependency(resource, each);
  };
  Aspects.of(TerraformStack.of(resource)).add({ visit });
}
