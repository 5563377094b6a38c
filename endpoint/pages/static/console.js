// Puts YASGUI's editor and result viewer in place of the plain form, once they have loaded.
// YASGUI keeps nothing in the browser's storage, since queries and results may name students.

const form = document.getElementById("console");
const { root, files, prefixes, writes } = JSON.parse(form.dataset.settings);
const words = form.dataset;
const plain = form.elements.query;
const token = form.elements.token;
const button = form.querySelector("button");
const results = document.getElementById("results");

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    const element = document.createElement(tag);
    Object.assign(element, attributes, { crossOrigin: "anonymous", onload, onerror });
    // Before our own styles, which adapt it.
    document.head.prepend(element);
  });
}

function send(query, isUpdate) {
  const body = new URLSearchParams({ [isUpdate ? "update" : "query"]: query });
  if (!isUpdate && !token.value) {
    return fetch(`${root}/console/results`, { method: "POST", body });
  }
  const headers = token.value ? { Authorization: `Bearer ${token.value}` } : {};
  // Without credentials, a refusal comes back here instead of opening the browser's dialog.
  const credentials = writes && !token.value ? "same-origin" : "omit";
  return fetch(`${root}/sparql`, { method: "POST", body, headers, credentials });
}

function say(text, isProblem) {
  const notice = document.createElement("p");
  notice.className = `notice message${isProblem ? " warning" : ""}`;
  notice.textContent = text.trim();
  results.replaceChildren(notice);
}

async function show(response, isUpdate, started) {
  const content = await response.text();
  if (!response.ok) return say(content || response.statusText, true);
  if (isUpdate) return say(`${words.made}\n${content}`);
  results.replaceChildren();
  const plugins = { table: { dynamicConfig: { compact: true } } };
  const viewer = new Yasgui.Yasr(results, { persistenceId: null, prefixes, plugins });
  const { ok, status, headers } = response;
  viewer.setResponse({ ok, status, headers, content }, Math.round(performance.now() - started));
}

// YASGUI leaves some controls without a name, and some scrolling areas out of the keyboard's reach.
function mendAccess() {
  const names = { "#editor textarea": words.editor, ".yasr textarea": words.response, ".tableSizer": words.size };
  for (const [selector, name] of Object.entries(names)) {
    document.querySelector(selector)?.setAttribute("aria-label", name);
  }
  for (const area of document.querySelectorAll(".CodeMirror-scroll, .yasr_results")) area.tabIndex = 0;
}

function enhance() {
  const submit = () => form.requestSubmit();
  // The others ask outside hosts, or declare prefixes that differ from the server's.
  Yasgui.Yasqe.defaults.autocompleters = ["variables"];
  const editor = new Yasgui.Yasqe(document.getElementById("editor"), {
    value: plain.value,
    persistenceId: null,
    consumeShareLink: null,
    createShareableLink: null,
    showQueryButton: false,
    lineWrapping: false,
    editorHeight: "24rem",
    // Its grammar has neither LATERAL nor our predeclared prefixes; the server checks the query.
    syntaxErrorCheck: false,
    // Tab must leave the editor.
    extraKeys: { Tab: false, "Shift-Tab": false, "Ctrl-Enter": submit, "Cmd-Enter": submit },
  });
  editor.on("change", () => (plain.value = editor.getValue()));
  mendAccess();
  new MutationObserver(mendAccess).observe(results, { childList: true, subtree: true });
  plain.hidden = plain.disabled = true;
  token.parentElement.hidden = writes;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    say(words.running);
    try {
      const started = performance.now();
      const isUpdate = editor.getQueryMode() === "update";
      await show(await send(editor.getValue(), isUpdate), isUpdate, started);
    } catch (error) {
      say(`${words.failed} ${error.message}`, true);
    }
    button.ariaDisabled = null;
  });
}

Promise.all([load("script", files.script), load("link", { rel: "stylesheet", ...files.link })]).then(
  enhance,
  () => plain.after(Object.assign(document.createElement("p"), { className: "muted", textContent: words.plain })),
);
