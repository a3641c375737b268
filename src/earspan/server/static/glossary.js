// A room's glossary as a table: a row for each term, and a column for each language.
import { call } from "./api.js";
import { byId, languageName, make } from "./common.js";

const SHOWN_ROWS = 100;
const HELP = "Changes hold from the next words on. Put | between several allowed forms. For a name, repeat it.";

export async function editGlossary(room, languages) {
  const path = `api/rooms/${room}/glossary`, note = (text) => (byId("terms-note").textContent = text);
  let rows, saving = Promise.resolve();

  function show(terms) {
    const groups = Map.groupBy(terms, (term) => term.source);
    rows = [...groups].map(([source, own]) => ({ source, saved: source, by: Object.fromEntries(own.map((term) => [term.language, term])) }));
    draw();
  }

  function draw() {
    const wanted = byId("find").value.toLowerCase();
    const found = rows.filter((row) => row.source.toLowerCase().includes(wanted));
    const names = ["Term", ...languages.map((code) => languageName(code))];
    byId("terms").replaceChildren(make("tr", {}, ...names.map((name) => make("th", {}, name))), blank(), ...found.slice(0, SHOWN_ROWS).map(line));
    byId("find").hidden = rows.length <= 10;
    note(found.length > SHOWN_ROWS ? `The first ${SHOWN_ROWS} of ${found.length} terms. ${HELP}` : HELP);
  }

  function blank() {
    const row = { source: "", by: {} }, element = line(row);
    element.addEventListener("input", () => (rows.unshift(row), element.before(blank())), { once: true });
    element.querySelector("input").placeholder = "Add a term";
    return element;
  }

  function line(row) {
    const cell = (value, ariaLabel, change) => {
      const onchange = ({ target }) => (change(target.value.trim()), save(row));
      return make("td", {}, make("input", { value, ariaLabel, dir: "auto", onchange }));
    };
    const cells = languages.map((language) =>
      cell(row.by[language]?.forms.join(" | ") ?? "", languageName(language), (text) => {
        const forms = text.split("|").map((form) => form.trim()).filter(Boolean);
        row.by[language] = { banned: [], ...row.by[language], language, forms };
      }),
    );
    const onclick = () => (rows.splice(rows.indexOf(row) >>> 0, 1), save({ ...row, by: {} }), draw());
    const remove = make("td", {}, make("button", { ariaLabel: "Remove this term", onclick }, "×"));
    return make("tr", {}, cell(row.source, "Term", (text) => (row.source = text)), ...cells, remove);
  }

  // Only this row, so that others' changes stay; and in turn, so that none overtakes a later one.
  function save(row) {
    const own = Object.values(row.by).map((term) => ({ ...term, source: row.source }));
    const terms = own.filter((term) => term.source && term.forms.length + term.banned.length);
    const remove = row.saved ? [row.saved] : [];
    row.saved = terms.length ? row.source : null;
    saving = saving.catch(() => {}).then(() => call("PATCH", path, { terms, remove })).then(
      () => note(`Saved. ${HELP}`),
      (error) => (note("Not saved."), Promise.reject(error)),
    );
  }

  byId("glossary").hidden = !languages.length;
  byId("find").oninput = draw;
  byId("upload").onclick = () => byId("glossary-file").click();
  byId("glossary-file").onchange = async ({ target }) => {
    const [file] = target.files;
    target.value = "";
    const { terms, notices } = await call("POST", `${path}?${new URLSearchParams({ name: file.name })}`, file);
    show(terms);
    note([`${rows.length} terms.`, ...notices].join("\n"));
  };
  show((await call("GET", path)).terms);
}
