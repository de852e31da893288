import { type Files, sameFiles } from "../files";
import { includes, type Lineage, strandOf } from "./lineage";

const MAX_NAME = 200;
const MAX_ID = 64;
const COPY_SUFFIX = " (other version)";

export interface Content {
  name: string;
  files: Files;
}

/** One version of a project. A change makes a new snapshot, and so does a deletion. */
export interface Snapshot extends Content {
  id: string;
  lineage: Lineage;
  updatedAt: number;
  deleted?: boolean;
  /** It is as it was opened, from an example or a link. It goes to the server with its first change. */
  untouched?: boolean;
  /** When the server was found to hold it. */
  sentAt?: number;
}

export const versionOf = ({ lineage }: Snapshot): string => lineage[0] ?? "";

export const isSent = ({ sentAt }: Snapshot): boolean => sentAt !== undefined;
export const isUnsent = (snapshot: Snapshot): boolean => !isSent(snapshot) && !snapshot.untouched;

export const grewFrom = (later: Snapshot, earlier: Snapshot): boolean => includes(later.lineage, versionOf(earlier));

export const sameContent = (left: Content, right: Content): boolean =>
  left.name === right.name && sameFiles(left.files, right.files);

/** The nearest name that the server accepts. */
export function fitName(name: string, suffix = ""): string {
  const letters = [...name.toWellFormed().replace(/\p{Cc}/gu, " ")];
  return (
    (letters
      .slice(0, MAX_NAME - suffix.length)
      .join("")
      .trim() || "Untitled protocol") + suffix
  );
}

const copyId = (strand: string, id: string): string => `${strand}.${id}`.slice(0, MAX_ID);

/** Where the loser of a conflict goes. Every tab makes the same of it, so there is one copy however many do. */
export function copyOf(loser: Snapshot): Snapshot {
  const id = copyId(strandOf(versionOf(loser)), loser.id);
  return { ...loser, id, name: fitName(loser.name, COPY_SUFFIX), sentAt: undefined };
}

export const isCopyOf = (id: string, original: string): boolean =>
  id !== original && id === copyId(strandOf(id), original);
