const SECRET_WORD = "(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)";

// Each match ends in the secret value. Where something leads up to it, that is the first group.
const SECRET_VALUES = [
  /\b()(?:(?:sk|pk|rk)[-_][\w-]{20,}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|hf_|whsec_|AIza)[\w-]{16,})/g,
  /\b()(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|eyJ[\w-]{8,1000}\.[\w-]{8,}\.[\w-]+)/g,
  /\b((?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s/:@]{1,64}:)[^\s/@$]{1,256}(?=@)/g,
  new RegExp(String.raw`(${SECRET_WORD}["']?[=:] ?["']?)[^\s"'$*&;][^\s"'&;]{3,}`, "gi"),
  new RegExp(String.raw`(--${SECRET_WORD} ["']?)[^\s"'$*-][^\s"']{3,}`, "gi"),
];

const SECRET_NAME = new RegExp(`${SECRET_WORD}|(^|_)(key|pass|pwd|pat|auth|dsn)(_|$)`, "i");

export function holdsSecret(text: string): boolean {
  return SECRET_VALUES.some((pattern) => text.search(pattern) >= 0);
}

/** Whether a variable's name suggests that its value is a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}
