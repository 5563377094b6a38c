// What was typed but not yet sent waits in this tab while its user signs in. It is then removed.
const KEY = "rageear-typed";
const field = document.querySelector("[data-typed]");

try {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (kept && field && kept.name === field.name) {
    field.value = kept.text;
    sessionStorage.removeItem(KEY);
  }
  for (const link of field ? document.querySelectorAll("a.sign-in") : []) {
    link.addEventListener("click", () => {
      if (field.value) sessionStorage.setItem(KEY, JSON.stringify({ name: field.name, text: field.value }));
    });
  }
} catch {
  // A frame may have no storage.
}
