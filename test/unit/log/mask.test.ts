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
    ["redis-cli -h db -a hunter2 ping", "redis-cli -h db -a *** ping"],
    ["ssh db \"redis-cli -a 'two words' ping\"", "ssh db \"redis-cli -a '***' ping\""],
    ["docker login -u me \\\n  -p hunter2 example.com", "docker login -u me \\\n  -p *** example.com"],
    ["az login -u me -p=hunter2", "az login -u me -p=***"],
    ["mysql -e 'a; b' -p'x$y z'", "mysql -e 'a; b' -p'***'"],
    ["sshpass -p hunter2 ssh -p 22 db", "sshpass -p *** ssh -p 22 db"],
    ["curl -sSu me:1234 example.com", "curl -sSu me:*** example.com"],
    ["sqlcmd.exe -S db -P hunter2", "sqlcmd.exe -S db -P ***"],
    ["mongosh -u me -p hunter2", "mongosh -u me -p ***"],
    ["ldapsearch -x -w hunter2", "ldapsearch -x -w ***"],
    ["openssl rsa -passin pass:hunter2", "openssl rsa -passin pass:***"],
    ["keytool -list -storepass hunter2", "keytool -list -storepass ***"],
    ["wget --http-password hunter2 x", "wget --http-password *** x"],
    ["htpasswd -bc users me hunter2 && ls", "htpasswd -bc users me *** && ls"],
    ["smbclient //db/x -U me%hunter2", "smbclient //db/x -U me%***"],
    ["echo hunter2 | docker login --password-stdin", "echo *** | docker login --password-stdin"],
    ["aws configure set aws_secret_access_key hunter2", "aws configure set aws_secret_access_key ***"],
    ["psql -c \"ALTER USER me PASSWORD 'hunter2'\"", "psql -c \"ALTER USER me PASSWORD '***'\""],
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
    "docker login example.com && docker run -p 80:80 image",
    'redis-cli -p 6379 -a "$PASSWORD" ping; ls -a src',
    "mysql -P 3306 -p shop",
    "psql --no-password shop",
    "git commit -m 'fix the login page' -p src",
    "mkdir -p src/tokens",
  ]) {
    it(`leaves ${text}`, () => assert.equal(maskSecrets(text, VARIABLES), text));
  }
});
