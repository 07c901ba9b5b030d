import { statementsOf } from '../../support/iam';

const ARNS = {
  aws_lambda_function: ({ function_name }) => ['lambda', `function:${function_name}`],
  aws_lambda_layer_version: ({ layer_name }) => ['lambda', `layer:${layer_name}:1`],
  aws_sfn_state_machine: ({ name }) => ['states', `stateMachine:${name}`],
  aws_iam_role: ({ name }) => ['iam', `role/${name}`],
  aws_kinesis_stream: ({ name }) => ['kinesis', `stream/${name}`],
};

/** Terraform's state has each block in a list. */
const inState = (value, name?) =>
  typeof value !== 'object' ||
  value === null ||
  (['variables', 'parameters', 'tags'].includes(name) && !Array.isArray(value))
    ? value
    : [value].flat().map((each) => (typeof each === 'object' ? blockOf(each) : each));
const blockOf = (block) =>
  Object.fromEntries(Object.entries(block).map(([name, value]) => [name, inState(value, name)]));

/** What `readApplied` would give for synthesized stacks, without the minutes that Terraform takes. Nothing is created. */
export function asApplied(stacks, names) {
  const declared = Object.assign({}, ...stacks.map(({ resources }) => resources));
  function attribute(address: string, name: string) {
    const values = declared[address];
    if (name === 'arn')
      return names.arn(
        ...(ARNS[address.split('.')[0]]?.(values) ?? [address.split('_')[1].split('.')[0], `key/${address}`]),
      );
    return values[name] ?? values.bucket ?? values.name ?? address;
  }
  const resources = stacks.flatMap(({ resources: own, folder }) =>
    Object.entries(own).map(([address, values]) => {
      const resolved = JSON.stringify(values)
        .replace(/(?<!\$)\$\{(aws_\w+\.[\w-]+)\.(\w+)[^}]*\}/g, (_all, referred, name) => attribute(referred, name))
        .replaceAll('$${', '${');
      const computed = { arn: attribute(address, 'arn'), key_id: address, region: names.place.region };
      return {
        type: address.split('.')[0],
        kinesis_source_configuration: [],
        ...computed,
        ...blockOf(JSON.parse(resolved)),
        folder,
      };
    }),
  );
  const all = (type: string) => resources.filter((each) => each.type === type);
  function find(type: string, wanted: object) {
    const found = all(type).find((each) => Object.entries(wanted).every(([name, value]) => each[name] === value));
    if (!found) throw new Error(`No ${type} was declared with ${JSON.stringify(wanted)}`);
    return found;
  }
  const statementsOfRole = (arn: string) =>
    all('aws_iam_role_policy').flatMap(({ role, policy }) => (arn.endsWith(`/${role}`) ? statementsOf(policy) : []));
  return { all, find, statementsOfRole };
}
