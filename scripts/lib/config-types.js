// Writes the TypeScript types of a config, from the settings that the engine declares.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";
import { BINARY } from "./wasm.js";

/** @typedef {import("../../www/api/types.js").Entry} Entry */

/**
 * @param {Entry} entry
 * @returns {string}
 */
function typeOf({ allowed, ownType, nullMeans }) {
  const plain = (() => {
    switch (allowed.type) {
      case "choice":
        return allowed.options.map(({ key }) => `"${key}"`);
      case "data":
        return [];
      case "group":
        return [members(allowed.entries)];
      default:
        return [
          { number: "number", numbers: "ArrayLike<number>", flag: "boolean", text: "string" }[allowed.type],
        ];
    }
  })();
  return [...plain, ownType && `(${ownType})`, nullMeans && "null"].filter(Boolean).join(" | ");
}

/**
 * @param {Entry[]} entries
 * @param {string} [kind] the value of their `kind`, if they are of one problem or rule
 * @returns {string}
 */
function members(entries, kind) {
  const lines = entries.map((entry) => {
    if (kind && entry.key === "kind") return `kind: "${kind}";`;
    const required =
      ["problem", "optimizers", "evaluate"].includes(entry.key) ||
      (kind === "function" && entry.key === "start");
    return `${entry.help && `/** ${entry.help} */\n  `}${entry.key}${required ? "" : "?"}: ${typeOf(entry)};`;
  });
  return `{\n  ${lines.join("\n  ")}\n}`;
}

/** The declared settings of the race, of each problem, and of each rule on every problem that takes it. */
export async function declaredSettings() {
  const wasm = await import("#wasm");
  wasm.initSync({ module: readFileSync(BINARY) });
  const kinds = wasm.kinds();
  /** @type {{ race: Entry[], problems: Record<string, Entry[]>, rules: Record<string, Entry[]> }} */
  const declared = { race: [], problems: {}, rules: {} };
  const problems = [
    ...kinds.problems.map((kind) =>
      kind === "function" ? { kind, start: [0], evaluate: () => ({}) } : { kind },
    ),
    { kind: "graph", task: "decode" },
    // Some rules run only on a feasible set.
    { kind: "quadratic", set: { kind: "simplex" } },
  ];
  for (const rule of kinds.rules) {
    for (const problem of problems) {
      const { kind } = problem;
      try {
        const config = /** @type {import("#config").Config} */ ({ problem, optimizers: [{ kind: rule }] });
        const race = new wasm.RaceHandle(config);
        const [{ raceSheet, problemSheet }, [ofRule]] = [race.info(), race.racerSheets()];
        race.free();
        declared.race = raceSheet;
        declared.problems[kind] = problemSheet;
        if (ofRule.length > (declared.rules[rule]?.length ?? 0)) declared.rules[rule] = ofRule;
      } catch (error) {
        if (!/cannot run here|optimizers\[0\]\.kind is/.test(String(error))) throw error;
      }
    }
  }
  return declared;
}

/**
 * The type of each kind. Every kind has the `shared` settings in its type, so that a program can read and set
 * them without first narrowing the kind. The engine refuses them where they do not apply.
 * @param {Record<string, Entry[]>} sheets
 * @param {string[]} shared
 */
function union(sheets, shared) {
  const all = Object.values(sheets).flat();
  return Object.entries(sheets).map(([kind, entries]) => {
    const lacking = shared.filter((key) => !entries.some((entry) => entry.key === key));
    return members(
      [...entries, ...lacking.flatMap((key) => all.find((entry) => entry.key === key) ?? [])],
      kind,
    );
  });
}

export async function buildConfigTypes() {
  const { race, problems, rules } = await declaredSettings();
  writeFileSync(
    join(root, "dist/config.d.ts"),
    `// Generated from the settings that the engine declares.

/** A graphical model. In a table, the last node varies fastest. */
export interface GraphSpec {
    nodes: { name: string, states: string[] | number, at?: number[] }[];
    factors: { nodes: string[], table: ArrayLike<number> | ArrayLike<number>[] }[];
    /** Whether each table is its last node's probabilities, given the others. By default it is if it can be. */
    directed?: boolean;
}

type Image = { width: number; height: number; data: ArrayLike<number>; channels?: number };

export type Problem = ${union(problems, ["start"]).join(" | ")};

export type Optimizer = ${union(rules, ["stepSize", "batchSize", "schedule"]).join(" | ")};

type Settings<Racer> = Racer extends Optimizer ? Omit<Racer, "kind"> : never;

/** An edit to one racer that holds once it has made \`iteration\` iterations. */
export type Change = { racer: number; iteration: number; set: Settings<Optimizer> };

export type Config = ${members(race)};
`,
  );
}
