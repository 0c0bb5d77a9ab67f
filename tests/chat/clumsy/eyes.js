// What a person can see and what the page sends, read from the page itself and never from its gate.
(() => {
  const posted = [];
  let told = 0;

  const send = window.fetch;
  window.fetch = (url, options) => {
    if (options?.method === "POST") posted.push([url, String(options.body)]);
    return send(url, options);
  };

  const isRefusal = (change) => change.addedNodes.length > 0 && change.target.textContent !== "Sending…";
  const listener = new MutationObserver((changes) => (told += changes.filter(isRefusal).length));
  for (const voice of document.querySelectorAll("#bubble, #composer [role=alert]")) listener.observe(voice, { childList: true });

  function sight(button) {
    const { left, top, width, height } = button.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 2];
    const isOnTop = document.elementFromPoint(x, y)?.closest("button") === button;
    if (!isOnTop || !button.checkVisibility({ visibilityProperty: true })) return [];
    const card = button.closest(".card");
    return [[[card.id, card.dataset.revision, button.dataset.action ?? "understand", button.dataset.pick ?? ""], x, y]];
  }

  window.eyes = {
    buttons: () => [...document.querySelectorAll(".card :is([data-action], .understand)")].flatMap(sight),
    /** What has been sent and said since the last call, and how many second steps are open. */
    news() {
      const found = [posted.splice(0), told, document.querySelectorAll(".second-step:not([hidden])").length];
      told = 0;
      return found;
    },
  };
})();
