const SECRET_WORD = "(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)";

// Each pattern matches the secret value alone.
const SECRET_VALUES = new RegExp(
  [
    String.raw`\b(?:sk|pk|rk)[-_](?:live|test|ant|proj)?[-_]?[\w-]{20,}`,
    String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|hf_|whsec_|AIza)[\w-]{16,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+`,
    String.raw`(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{8,}`,
    String.raw`(?<=://[^\s/:@]{1,64}:)[^\s/@$]+(?=@)`,
    String.raw`(?<=${SECRET_WORD}["']?[=:] ?["']?)[^\s"'$*&;][^\s"'&;]{3,}`,
    String.raw`(?<=--${SECRET_WORD} ["']?)[^\s"'$*-][^\s"']{3,}`,
  ].join("|"),
  "gi",
);

const SECRET_NAME = new RegExp(`${SECRET_WORD}|(^|_)(key|pass|pwd|pat|auth|dsn)(_|$)`, "i");

export function holdsSecret(text: string): boolean {
  return text.search(SECRET_VALUES) >= 0;
}

/** Whether a variable's name suggests that its value is a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}
