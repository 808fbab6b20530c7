// Types the fields into the sign-in form and submits it, as a user would.
async function fillForm(selector, fields) {
  const names = Object.keys(fields);
  const fieldIn = (scope, name) =>
    [...scope.querySelectorAll("input, select, textarea")].find(
      (node) => node.name === name || node.id === name,
    );
  // Apps often have the fields and a button with no form around them.
  const scopeOf = (node) => {
    let scope = node.closest("form") ?? node;
    const isWhole = () => scope.querySelector("button, [type=submit], [role=button]");
    while (!scope.matches("form, body") && !isWhole()) scope = scope.parentElement;
    return scope;
  };
  const scope = [...document.querySelectorAll(selector ?? "input[type=password]")]
    .map(scopeOf)
    .find((one) => names.every((name) => fieldIn(one, name)));
  if (!scope) throw new Error(`no form on the page has the fields ${names.join(", ")}`);

  for (const name of names) {
    const field = fieldIn(scope, name);
    if (field.type === "checkbox") {
      if (!field.checked) field.click();
      continue;
    }
    field.focus();
    // React replaces the element's own setter, and ignores what is set through that.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, fields[name]);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }
  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
  await pause(50);
  // A form that no script takes over would put the password into a URL.
  addEventListener("submit", (event) => event.target.method === "get" && event.preventDefault());
  const button =
    scope.querySelector("[type=submit], [type=image]") ??
    [...scope.querySelectorAll("button, [role=button], [type=button]")].at(-1);
  if (button) button.click();
  else scope.requestSubmit();
  await pause(250);
}
