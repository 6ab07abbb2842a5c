import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { realFolder } from "./locations";
import { orUndefined } from "../base/errors";

/** In git's own folder, which no clone, pull or checkout brings or changes. */
const MARK = "assent-id";

/** Tells the project at a path from another one that was there before. */
export class ProjectIdentity {
  private readonly folder: string;
  private readonly git: string | undefined;

  /** `owner` is a folder or a workspace file. */
  constructor(owner: string) {
    this.folder = realFolder(isFile(owner) ? path.dirname(owner) : owner);
    this.git = existsSync(this.folder) ? gitFolderOf(this.folder) : undefined;
  }

  get id(): string {
    if (this.git === undefined) return `folder ${creationOf(this.folder)}`;
    return `git ${textOf(path.join(this.git, MARK)).trim() || creationOf(this.git)}`;
  }

  /** Gives a repository an id that also outlasts a backup or a move to another disk. */
  mark(): void {
    const file = this.git && path.join(this.git, MARK);
    // It fails where it has one, or is read-only and so known by its time of creation.
    if (file) orUndefined(() => writeFileSync(file, `${randomUUID()}\n`, { flag: "wx" }));
  }

  /** Whether this is what had the id `earlier` at that time, in milliseconds. The first stored choices named none. */
  is(earlier: string | undefined, time: number): boolean {
    if (earlier === this.id) return true;
    if (this.git === undefined) return earlier === undefined;
    const cloned = /^[^\n]*> (\d+) [+-]\d+\tclone: /.exec(textOf(path.join(this.git, "logs", "HEAD")))?.[1];
    if (earlier === undefined) return cloned === undefined || Number(cloned) * 1000 <= time;
    // `git init` leaves a project what it was.
    return (
      earlier === `git ${creationOf(this.git)}` ||
      (cloned === undefined && earlier === `folder ${creationOf(this.folder)}`)
    );
  }
}

function gitFolderOf(folder: string): string | undefined {
  const entry = path.join(folder, ".git");
  if (!existsSync(entry)) return path.dirname(folder) === folder ? undefined : gitFolderOf(path.dirname(folder));
  // In a worktree or a submodule it is a file that names the folder.
  const own = path.resolve(folder, /^gitdir: (.+)/.exec(textOf(entry))?.[1] ?? entry);
  return path.resolve(own, textOf(path.join(own, "commondir")).trim());
}

/** The inode serves where the file system keeps no time of creation. */
function creationOf(folder: string): string {
  if (!existsSync(folder)) return "none";
  const { birthtimeNs, ino } = statSync(folder, { bigint: true });
  return String(birthtimeNs || ino);
}

function isFile(file: string): boolean {
  return existsSync(file) && statSync(file).isFile();
}

function textOf(file: string): string {
  return isFile(file) ? readFileSync(file, "utf8") : "";
}
