import type { Call } from "../../call";
import { namesIn, type Given } from "../../options";
import type { Options } from "../../program-spec";

// An option that takes its value only after `=` has a `?`, so that the next word is still read as an option.

export const DIFF = {
  flags: `-p -u -s -z -w -b -a -R -W -D -r -t --patch --no-patch --raw --numstat --shortstat --summary --compact-summary
    --name-only --name-status --patch-with-stat --patch-with-raw --check --no-color --no-ext-diff --no-textconv
    --no-renames --no-prefix --default-prefix --minimal --patience --histogram --full-index --binary --text --exit-code
    --quiet --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol
    --function-context --find-copies-harder --pickaxe-all --pickaxe-regex --irreversible-delete --no-relative
    --indent-heuristic --no-indent-heuristic --no-color-moved --cumulative`,
  data: `-S -G -I -U? -M? -C? -B? --unified? --stat? --dirstat? --color? --color-words? --color-moved? --color-moved-ws?
    --word-diff? --word-diff-regex? --diff-filter --diff-algorithm? --find-renames? --find-copies? --break-rewrites?
    --abbrev? --relative? --submodule? --ignore-submodules? --src-prefix? --dst-prefix? --line-prefix? --stat-width?
    --stat-count? --stat-name-width? --inter-hunk-context? --ignore-matching-lines? --ws-error-highlight? --anchored?
    --stat-graph-width? --dirstat-by-file? --find-object?`,
};

export const WALK = {
  flags: `-NUM -i -E -F -P -g -m -c --cc --all --not --oneline --graph --reverse --merges --no-merges --first-parent
    --follow --left-right --left-only --right-only --cherry --cherry-pick --cherry-mark --boundary --ancestry-path
    --topo-order --date-order --author-date-order --full-history --simplify-merges --simplify-by-decoration --dense
    --sparse --all-match --invert-grep --regexp-ignore-case --extended-regexp --fixed-strings --perl-regexp
    --basic-regexp --parents --children --source --abbrev-commit --no-abbrev-commit --no-abbrev --no-decorate --no-notes
    --relative-date --walk-reflogs --reflog --merge --count --root --full-diff --use-mailmap --mailmap --no-mailmap
    --no-show-signature --no-diff-merges --remerge-diff --do-walk --objects --no-commit-id --clear-decorations
    --no-min-parents --no-max-parents --remove-empty`,
  data: `--max-count --skip --since --after --until --before --author --committer --grep --date --format? --pretty?
    --decorate? --decorate-refs? --decorate-refs-exclude? --branches? --tags? --remotes? --glob? --exclude? --no-walk?
    --min-parents? --max-parents? --diff-merges? --notes? --encoding? --expand-tabs?`,
};

export const LOG = { flags: `${DIFF.flags} ${WALK.flags} -q`, data: `${DIFF.data} ${WALK.data} -n` };

export const REF_FILTERS = "--contains --no-contains --merged --no-merged --points-at";
export const REF_FORMATS = "--sort --format --color? --column?";

/** The subcommand's options: git has a `-c`, `-C` and `-p` of its own. */
export function own({ parsed }: Call, options: Options): Given[] {
  const names = namesIn(options);
  return parsed.options.filter(({ name, at }) => at > parsed.path[1]! && names.includes(name));
}

export function has(call: Call, options: Options): boolean {
  return own(call, options).length > 0;
}
