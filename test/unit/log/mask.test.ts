import assert from "node:assert/strict";
import { maskSecrets } from "../../../src/policy/secret-text";

const VARIABLES = { NPM_TOKEN: "plain-looking", PWD: "/home/me/project", USE_AUTH: "true", EDITOR: "long-editor" };
const keyLine = (word: string) => `-----${word} OPENSSH PRIVATE KEY-----`;

describe("maskSecrets", () => {
  for (const [text, masked] of [
    [`use ghp_${"a".repeat(30)} now`, "use *** now"],
    ["Authorization: token abcdefgh12", "Authorization: token ***"],
    ['{"password": "two words"}', '{"password": "***"}'],
    ["STRIPE_KEY='a b' CI=1 make", "STRIPE_KEY='***' CI=1 make"],
    ["docker run --env=DB_PASS=abc image", "docker run --env=DB_PASS=*** image"],
    ["mysql -u root -pabcdef", "mysql -u root -p***"],
    ["postgres://me:abc@db/x", "postgres://me:***@db/x"],
    ["https://hooks.slack.com/services/T0/B0/abc", "https://hooks.slack.com/services/***"],
    [`${keyLine("BEGIN")}\nabc\ndef\n${keyLine("END")}\nls`, `${keyLine("BEGIN")}***${keyLine("END")}\nls`],
    [`${keyLine("BEGIN")}\ncut off`, `${keyLine("BEGIN")}***`],
    ["echo plain-looking, plain-looking", "echo ***, ***"],
  ] as const) {
    it(`gives ${JSON.stringify(masked)}`, () => {
      assert.equal(maskSecrets(text, VARIABLES), masked);
      assert.equal(maskSecrets(masked, VARIABLES), masked);
    });
  }

  for (const text of [
    "cd /home/me/project && true && long-editor",
    'TOKEN="$TOKEN" curl -H "Authorization: Bearer $MY_TOKEN" example.com',
    "run(API_KEY=* deploy)",
    "docker run -u 1000:1000 image",
    "mkdir -p src/tokens",
  ]) {
    it(`leaves ${text}`, () => assert.equal(maskSecrets(text, VARIABLES), text));
  }
});
