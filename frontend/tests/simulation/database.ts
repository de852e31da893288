// The rules of `core/owlery_core/store/projects.py`, which `tests/test_saving.py` holds the real server to.
import { ApiError } from "../../src/api/client";
import type { Listed } from "../../src/projects/sync/courier";
import { grown, includes } from "../../src/projects/sync/lineage";
import { grewFrom, type Snapshot, sameContent, versionOf } from "../../src/projects/sync/snapshot";

export class Database {
  /** By owner and id. A copy of this map is a backup. */
  rows = new Map<string, Snapshot>();
  readonly everStored = new Set<string>();

  projects(owner: string): Snapshot[] {
    return [...this.rows].filter(([key]) => key.startsWith(`${owner}/`)).map(([, row]) => row);
  }

  list(owner: string): Listed[] {
    return this.projects(owner).map((row) => {
      const { id, name, deleted = false, updatedAt } = row;
      return { id, name, deleted, updatedAt, version: versionOf(row) };
    });
  }

  fetch(owner: string, id: string): Snapshot | undefined {
    return this.rows.get(`${owner}/${id}`);
  }

  save(owner: string, snapshot: Snapshot): Snapshot {
    const old = this.fetch(owner, snapshot.id);
    if (old && grewFrom(old, snapshot)) return old;
    const isStale = old && !old.deleted && !sameContent(old, snapshot) && !grewFrom(snapshot, old);
    if (isStale) throw new ApiError(409, "The project was changed elsewhere.");
    return this.#write(owner, snapshot);
  }

  delete(owner: string, deletion: Snapshot): void {
    const old = this.fetch(owner, deletion.id);
    if (old && !old.deleted && !grewFrom(deletion, old)) throw new ApiError(409, "The project was changed elsewhere.");
    this.#write(owner, deletion);
  }

  #write(owner: string, { id, name, files, lineage, deleted, updatedAt }: Snapshot): Snapshot {
    const old = this.fetch(owner, id)?.lineage ?? [];
    const joined = lineage.reduceRight(
      (all, version) => grown(all, all.find((known) => includes([known], version)) ?? version),
      old,
    );
    const row = { id, name, files, deleted, updatedAt, lineage: joined };
    this.rows.set(`${owner}/${id}`, row);
    this.everStored.add(versionOf(row));
    return row;
  }
}
