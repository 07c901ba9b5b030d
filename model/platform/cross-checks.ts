import type { Declaration } from '../core/declaration';
import { LONGEST_BUCKET_NAME } from '../core/names';
import { storedName } from '../core/renames';
import { count } from '../core/text';
import { dashboardFaults } from '../dashboards/cross-checks';
import { deduplicatedName } from '../streams/stream';
import { tableFaults } from '../tables/cross-checks';
import { warehouseFaults } from '../warehouse/cross-checks';
import { namesOf } from './deployment';
import { isInCatalog, traitsOf } from './kinds';
import type { Platform } from './platform';

const placeOf = ({ kind, name }: Declaration): string => `${kind} "${name}"`;

/** The declaration errors that show only when declarations are taken together. */
export function crossCheck(platform: Platform): string[] {
  return [
    ...collisions(platform),
    ...unlisted(platform),
    ...overlongNames(platform),
    ...tableFaults(platform),
    ...warehouseFaults(platform),
    ...dashboardFaults(platform),
  ];
}

/** Athena's tables and views share one set of names. Each other kind has its own, so a dashboard may be named after its dataset. */
function* collisions({ declarations }: Platform): Generator<string> {
  const owners = new Map<string, string>();
  for (const declaration of declarations) {
    const { kind, name } = declaration;
    const claims = [[isInCatalog(declaration) ? name : `${kind} ${name}`, placeOf(declaration)] as const];
    if (traitsOf(declaration).repeats)
      claims.push([deduplicatedName(declaration), `the generated view of ${placeOf(declaration)}`]);
    if (declaration.renamedFrom) claims.push([declaration.renamedFrom, `the renamedFrom of ${placeOf(declaration)}`]);
    for (const [claim, claimant] of claims) {
      const owner = owners.get(claim);
      owners.set(claim, claimant);
      if (!owner) continue;
      yield `${claimant}: the name is taken by ${owner}. Rename one, or list it once.`;
      break;
    }
  }
}

function* unlisted({ declarations, environments }: Platform): Generator<string> {
  const listed = new Set(declarations);
  const users = [
    ...declarations.map((declaration) => ({ place: placeOf(declaration), uses: declaration.uses })),
    ...environments.map(({ name, tuning, imports, feeds }) => ({
      place: `environment "${name}"`,
      uses: [...tuning.keys(), ...[...imports, ...feeds].map(({ dataset }) => dataset)],
    })),
  ];
  for (const { place, uses } of users) {
    for (const used of uses.filter((each) => !listed.has(each))) {
      yield `${place}: it uses ${placeOf(used)}, which the platform does not list. Add it to the platform.`;
    }
  }
}

function* overlongNames(platform: Platform): Generator<string> {
  let tightest = { room: Infinity, environment: '' };
  for (const environment of platform.environments) {
    const names = namesOf(platform, environment);
    const bucket = names.bucket('landing');
    if (bucket.length > LONGEST_BUCKET_NAME) {
      yield (
        `environment "${environment.name}": the bucket name "${bucket}" is longer than S3's ${LONGEST_BUCKET_NAME} characters. ` +
        `Shorten the platform's or the environment's name by ${count(bucket.length - LONGEST_BUCKET_NAME, 'character')}.`
      );
    } else if (names.longestDeclaredName < tightest.room) {
      tightest = { room: names.longestDeclaredName, environment: environment.name };
    }
  }
  for (const declaration of platform.declarations) {
    if (!traitsOf(declaration).namesRoles) continue;
    if (String(storedName(declaration)).length <= tightest.room) continue;
    const [what, fix] = declaration.renamedFrom
      ? ['its first name', "Shorten the environment's name."]
      : ['the name', 'Shorten it.'];
    yield (
      `${placeOf(declaration)}: ${what} is too long for IAM and Lambda, which allow 64 characters in all. ` +
      `In environment "${tightest.environment}" that leaves ${tightest.room}. ${fix}`
    );
  }
}
