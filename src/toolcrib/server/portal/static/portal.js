// The server renders every page. This adds what cannot wait for it. HTML is only ever taken from our own
// templates, which escape users' text; everything else here sets text and values.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

// Fills a part of the page from the server, once typing pauses. A slow answer never overtakes a newer one.
function refiller(part, request, then = () => {}) {
  let timer, latest;
  async function refill(mine) {
    try {
      const response = await fetch(...request());
      const html = await response.text();
      if (mine !== latest) return;
      if (response.redirected || !response.ok) throw new Error(response.statusText);
      part.innerHTML = html;
      then();
    } catch {
      if (mine === latest) part.textContent = "The server did not answer, or you are signed out. Reload the page.";
    }
    if (mine === latest) part.removeAttribute("aria-busy");
  }
  return () => {
    clearTimeout(timer);
    part.setAttribute("aria-busy", "true");
    timer = setTimeout(refill, 150, (latest = Symbol()));
  };
}

on("click", "[data-theme-switch]", () => {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  document.cookie = `toolcrib-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

on("click", "[data-copy]", async (button) => {
  const text = one("pre", button.closest(".code"));
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(text); // without HTTPS there is no clipboard
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// A second click must not send a call twice.
on("submit", "form[method=post]", (form, event) => {
  if (form.hasAttribute("aria-busy") || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else {
    form.setAttribute("aria-busy", "true");
    setTimeout(() => form.removeAttribute("aria-busy"), 30000);
  }
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

on("change", "[data-on-change] select", (select) => select.form.requestSubmit());

// `data-when="name=a b"` shows a part while that field has one of those values.
function showWhatApplies() {
  for (const part of all("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    part.disabled = part.hidden = !values.split(" ").includes(part.closest("form").elements[name].value);
  }
}
document.addEventListener("change", showWhatApplies);
showWhatApplies();

for (const group of all("[data-narrowing]")) {
  const [place, kind, secret] = all("select", group);
  const [prompt, ...options] = secret.options;
  const narrow = () => {
    const chosen = secret.value;
    const fitting = options.filter(({ dataset }) => dataset.place === place.value && ["", dataset.kind].includes(kind.value));
    prompt.textContent = fitting.length ? "Choose…" : "None of this type";
    secret.replaceChildren(prompt, ...fitting);
    secret.value = fitting.some((option) => option.value === chosen) ? chosen : "";
  };
  [place, kind].forEach((select) => select.addEventListener("change", narrow));
  narrow();
}

on("change", ".drop input", (input) => {
  one("[data-picked]", input.closest(".drop")).textContent = [...input.files].map((file) => file.name).join(", ");
});
for (const type of ["dragenter", "dragleave", "drop"]) {
  on(type, ".drop", (zone) => zone.classList.toggle("over", type === "dragenter"));
}

on("change", "[data-choosing] [name=keep]", (box) => {
  const total = one("[data-ticked]");
  total.dataset.ticked = Number(total.dataset.ticked) + (box.checked ? 1 : -1);
  total.textContent = Number(total.dataset.ticked).toLocaleString("en");
});

// The server reads YAML, so it turns rows into text and back.
on("change", "[data-switching]", (radio) => radio.form.requestSubmit(one("[data-switch]", radio.form)));

on("click", "[data-add-row]", () => {
  one("[data-rows]").append(one("[data-row]").content.cloneNode(true));
  one("input", one("[data-rows]").lastElementChild).focus();
});
on("click", ".parameter [data-remove]", (button) => {
  button.closest(".parameter").remove();
  one("[data-add-row]").focus();
});

for (const form of all("[data-preview]")) {
  const request = () => [form.dataset.preview, { method: "POST", body: new FormData(form) }];
  form.addEventListener("input", refiller(one("[data-previewed]"), request));
  const { template, enabled } = form.elements;
  // Whoever starts a template means to use it.
  if (!template.value) template.addEventListener("input", () => (enabled.checked = true), { once: true });
}

for (const form of all("[data-picker]")) {
  const [offer, chosen, query, toolkit] = ["offer", "chosen", "query", "toolkit"].map((name) => one(`[data-${name}]`, form));
  const nameOf = (entry) => one("[name=tools]", entry).value.toLowerCase();
  let page = 1;

  const update = () => {
    const entries = [...chosen.children];
    const sum = (key) => entries.reduce((total, entry) => total + Number(entry.dataset[key]), 0);
    const names = new Set(entries.map(nameOf));
    all("input", offer).forEach((box) => (box.checked = names.has(box.value.toLowerCase())));
    one("[data-total]").textContent = `${counted(sum("count"), "tool")} · about ${counted(sum("tokens"), "token")}`;
    one("[data-too-many]").hidden = sum("count") <= Number(form.dataset.advised);
    one("[data-none]").hidden = entries.length > 0;
  };
  const request = () => [`${form.dataset.picker}&${new URLSearchParams({ q: query.value, toolkit: toolkit.value, page })}`];
  const refill = refiller(offer, request, () => {
    update();
    if (document.activeElement === document.body) one("input:enabled", offer)?.focus();
  });
  const turnTo = (number) => {
    page = number;
    refill();
  };

  [query, toolkit].forEach((control) => control.addEventListener("input", () => turnTo(1)));
  query.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  on("click", "[data-page]", (button) => turnTo(button.dataset.page));
  on("change", "[data-offer] input", (box) => {
    [...chosen.children].find((entry) => nameOf(entry) === box.value.toLowerCase())?.remove();
    if (box.checked) {
      const entry = one("[data-entry]").content.firstElementChild.cloneNode(true);
      entry.dataset.tokens = box.dataset.tokens;
      one(".slug", entry).textContent = box.value;
      all("input", entry).forEach((input) => (input.value = box.value));
      one("button", entry).setAttribute("aria-label", `Remove ${box.value}`);
      chosen.append(entry);
    }
    update();
  });
  on("click", "[data-chosen] [data-remove]", (button) => {
    const entry = button.closest("li");
    const neighbour = entry.nextElementSibling ?? entry.previousElementSibling;
    entry.remove();
    (neighbour ? one("button", neighbour) : query).focus();
    update();
  });
  update();
}

// On a narrow screen each cell carries its column's heading.
for (const cell of all("td")) {
  const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
  if (!one(".unseen", heading)) cell.dataset.label = heading.textContent;
}

// Reloading the page that answers a call, or shows a new key or link, asks for the page again and nothing more.
if (one("[data-called], [data-key], [data-link]")) history.replaceState(null, "", one("[data-link]")?.dataset.link || location.href);

const fault = one("[aria-invalid]");
if (fault) fault.focus();
else if (matchMedia("(max-width: 68rem)").matches) one("[data-result]")?.scrollIntoView();
