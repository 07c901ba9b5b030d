import type { FileSettings } from '../../model/files/file-settings';
import type { ObjectStore } from '../../runtime/object-store';
import type { Uploads } from './uploads';

/** Where the files of one dataset are uploaded and land. */
export interface Dock extends Omit<FileSettings, 'spec' | 'batched'> {
  readonly lake: ObjectStore;
  readonly uploads: Uploads;
}

export interface FileSet extends Dock, FileSettings {}
