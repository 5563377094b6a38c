// Back may show the page just as it was left: with a filter ticked that its results lack.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelector("form[role=search]").reset();
});
