import { constants } from 'node:buffer';
import { RowIds } from '../../ingest/records/row-ids';
import { parseExact, tryParse } from '../../ingest/values/json';
import { declaredNotation } from '../../ingest/values/notation';
import type { Column } from '../../model/core/columns';
import type { PassRequest } from '../../model/privacy/passes';
import type { EraseSettings } from '../../model/privacy/plan';
import type { ObjectStore } from '../../runtime/object-store';
import { MentionJudge } from '../erased/mention-judge';
import type { Sought } from '../erased/mention-rule';
import type { Named } from '../erased/parquet-sieve';
import type { Uploads } from '../landing/uploads';
import type { AnyJob, Limits } from '../repair/procedure';
import type { WorkArea } from '../repair/work-area';
import type { Validator } from '../streams/validator';
import { Mentions } from './mentions';

/** Where a dataset's passes run: in its function, or in the command's own process. */
export interface Site {
  readonly dataset: EraseSettings;
  readonly limits: Limits;
  readonly landing: ObjectStore;
  readonly uploads: Uploads;
  /** For a stream: a new validator with its transform. */
  readonly newValidator: () => Validator;
  readonly hasTransform: boolean;
  /** A sweep leaves younger uploads to the next one, because their rejected rows may not be stored yet. */
  readonly landingMs: number;
}

/** The people of one request. */
export interface Requested extends Named, Sought {
  readonly mentions: Mentions;
}

export function named(subject: string, ids: readonly string[]): Requested {
  const [known, mentions] = [new Set(ids), new Mentions(ids)];
  return {
    subject,
    ids,
    mentions,
    has: (asked, id) => asked === subject && known.has(id),
    isMentioned: (asked, text, isIdKey) => asked === subject && mentions.in(text, isIdKey),
    reach: constants.MAX_STRING_LENGTH,
  };
}

/** One pass over one dataset. */
export class ErasureJob implements AnyJob<PassRequest> {
  readonly limits: Limits;
  readonly columns: readonly Column[];
  /** Empty where the people are known only by their hashes. */
  readonly ids: readonly string[];
  /** Finds those ids. */
  readonly mentions: Mentions;
  private readonly rowIds: RowIds;
  private readonly judges: readonly MentionJudge[];
  private readonly known = new Map<string, unknown>();

  constructor(
    readonly site: Site,
    readonly request: PassRequest,
    readonly work: WorkArea,
    readonly people: Sought | Requested,
  ) {
    const { dataset } = site;
    const { columns, read } = dataset.kind === 'stream' ? dataset.stream : dataset.files.spec;
    // A request about one subject is not about the others' columns.
    const isSought = ({ identifies }: Column): boolean => !('subject' in people) || identifies === people.subject;
    this.columns = columns.map((column) => (isSought(column) ? column : { ...column, identifies: undefined }));
    this.limits = site.limits;
    this.ids = 'ids' in people ? people.ids : [];
    this.mentions = 'ids' in people ? people.mentions : new Mentions([]);
    this.rowIds = new RowIds(this.columns, declaredNotation(read));
    this.judges = MentionJudge.bySubject(this.columns, declaredNotation(read), site.hasTransform);
  }

  /** Whether an input is theirs by its own id. Undefined: it has none that can be read. */
  owns(input: unknown): boolean | undefined {
    return this.rowIds.inInput(this.people, input);
  }

  /**
   * Whether one of their ids stands in the text on its own.
   * @param input what the text parses as, if it does.
   */
  isMentioned(text: string | Buffer, input?: unknown): boolean {
    return this.judges.some((judge) => judge.isMentioned(this.people, text, input));
  }

  /**
   * For text that did not land: by its id if it has one, and otherwise by what it mentions.
   * @param fields where the text is a row that is not whole JSON: those of its fields that are known.
   */
  ownsText(text: string, fields?: unknown): boolean {
    const input = tryParse(text, parseExact) ?? fields;
    return this.owns(input) ?? this.isMentioned(text, input);
  }

  /** What all tasks of this call share, such as the results of an earlier phase. */
  once<T>(name: string, make: () => T): T {
    if (!this.known.has(name)) this.known.set(name, make());
    return this.known.get(name) as T;
  }
}
