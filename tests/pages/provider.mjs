// A real OpenID Connect provider on loopback, with a new key each time that it starts:
//   node provider.mjs PORT REDIRECT_URI
// Any password will do. An account named "wrong-…" gets an ID token with that fault.

import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import Provider from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const key = newKey();

const accounts = {
  student: { student_id: "S2", groups: ["people"] },
  adviser: { groups: ["people", "advising"] },
  steward: { groups: ["people", "data"] },
  outsider: { student_id: "S2", groups: ["alumni"] },
};
const faults = {
  "wrong-nonce": { nonce: "another" },
  "wrong-audience": { aud: "another-site" },
  "wrong-issuer": { iss: "http://localhost:1" },
  "wrong-time": { iat: 1_700_000_000, exp: 1_700_003_600 },
  "wrong-signature": {},
};

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "courses", client_secret: "a-secret", redirect_uris: [redirectUri] }],
  jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: randomUUID() }] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { profile: ["name", "student_id", "groups"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, name: `Test ${sub}`, groups: ["people"], ...accounts[sub] }),
  }),
});

provider.use(async (context, next) => {
  await next();
  const [header, payload] = context.body?.id_token?.split(".") ?? [];
  const claims = payload && JSON.parse(Buffer.from(payload, "base64url"));
  if (claims && claims.sub in faults) {
    const changed = Buffer.from(JSON.stringify({ ...claims, ...faults[claims.sub] }));
    const signed = `${header}.${changed.toString("base64url")}`;
    const signature = sign("sha256", signed, claims.sub === "wrong-signature" ? newKey() : key);
    context.body.id_token = `${signed}.${signature.toString("base64url")}`;
  }
});

provider.listen(port, "127.0.0.1", () => console.log("ready"));
