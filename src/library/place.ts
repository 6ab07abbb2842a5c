import { homedir } from "node:os";
import path from "node:path";
import { utf8Documents } from "../workspace/documents";
import type { LiveConfig } from "../config/live-config";
import type { Approver } from "../gate/approver";
import { storeHome } from "../store/locations";
import { findRipgrep } from "../tools/search/find-ripgrep";
import type { Host } from "../engine/host";
import { Project } from "../engine/project";
import { modelFromVariables } from "../engine/model-from-variables";
import type { AssentOptions } from "./api";
import { NOBODY } from "./approvers";
import { PROGRAM, type OwnOptions } from "./own-options";

/** The extension's project, for as long as the window's folders stay the same. */
export interface Editor {
  readonly project: Project;
  readonly lifetime: AbortSignal;
}

export type AgentSetup = Pick<Host, "approver" | "tools" | "isDirect"> & { readonly model?: string };

/** Where the library works: in a program of its own, or in the user's editor. */
export interface Place {
  /** Who answers where the program named nobody. */
  readonly approver: Approver;
  /** A new project, with the program's options over the user's. */
  openProject(agent?: AgentSetup): Project;
}

export function ownPlace(options: AssentOptions, own: OwnOptions): Place {
  const { roots: given = [process.cwd()], configFile } = options;
  if (!Array.isArray(given) || given.length === 0) throw new TypeError("roots is a list of one folder or more.");
  const roots = given.map((root: string) => path.resolve(root));
  const home = path.resolve(options.home ?? homedir());
  const store = path.resolve(options.store ?? (options.home ? path.join(home, ".assent") : storeHome()));
  const settings = {
    layers: () => [],
    overrides: () => own.layers,
    configFile: configFile && path.resolve(configFile),
  };
  return {
    approver: NOBODY,
    openProject({ approver, tools, isDirect, model } = { approver: NOBODY }) {
      const host: Host = {
        roots,
        settings,
        approver,
        documents: utf8Documents,
        ripgrep: findRipgrep(),
        tools,
        isDirect,
        model: (name) => modelFromVariables(project.config, PROGRAM, name ?? model),
      };
      const project: Project = new Project(host, { home, store, environment: process.env });
      return project;
    },
  };
}

export function usersPlace({ host, config }: Project, own: OwnOptions): Place {
  const settings = { ...host.settings, overrides: () => [...(host.settings.overrides?.() ?? []), ...own.layers] };
  return {
    approver: host.approver,
    openProject: ({ approver, tools } = { approver: host.approver }) =>
      new Project({ ...host, settings, approver, tools }, config.location),
  };
}

/** Gives two configurations the leader's mode, and has each hear of the other's changes. Returns what ends that. */
export function follow(config: LiveConfig, leader: LiveConfig): () => void {
  const down = (): void => {
    config.refresh();
    config.emit("change");
  };
  const up = (): void => leader.refresh();
  const followMode = (): void => config.mode.switchTo(leader.mode.current);
  followMode();
  leader.mode.on("switch", followMode);
  leader.on("change", down);
  config.on("change", up);
  return () => {
    leader.mode.off("switch", followMode);
    leader.off("change", down);
    config.off("change", up);
  };
}
