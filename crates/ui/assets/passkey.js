// Asks the browser for a passkey, and sends its answer with the button's form.

/** @param {DOMStringMap} button */
function ceremony({ passkey, options = "" }) {
  const json = JSON.parse(options);
  return passkey === "create"
    ? navigator.credentials.create({
        publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(json),
      })
    : navigator.credentials.get({
        publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json),
      });
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || !submitter?.dataset.passkey) return;
  event.preventDefault();
  try {
    form.credential.value = JSON.stringify(await ceremony(submitter.dataset));
    form.submit();
  } catch {
    form.querySelector("[data-passkey-failed]")?.removeAttribute("hidden");
  }
});
