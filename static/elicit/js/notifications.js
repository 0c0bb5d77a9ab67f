// Desktop notifications for new questions, once the person has asked for them.
import { all, on, stored } from "./dom.js";

let newestId = null;

const permission = () => window.Notification?.permission ?? "denied";
const isOn = () => stored.get("notifications") && permission() === "granted";

function showButtons(isRefused = false) {
  for (const button of all("[data-notifications]")) {
    button.textContent = isRefused ? "Your browser blocks notifications here" : `Turn ${isOn() ? "off" : "on"} desktop notifications`;
  }
}

export function notify({ newest }) {
  // Ids sort by age. The first snapshot only says what was there already.
  const isNew = newest && newestId !== null && newest.id > newestId;
  if (isNew || newestId === null) newestId = newest?.id ?? "";
  if (!isNew || !isOn() || document.hasFocus()) return;
  const notification = new Notification(`${newest.danger ? "Danger: " : ""}${newest.agent} asks`, { body: newest.gist, tag: newest.id });
  notification.onclick = () => {
    focus();
    location.assign(`/questions/${newest.id}`);
  };
}

on("click", "[data-notifications]", async () => {
  const isWanted = !isOn();
  const isGranted = isWanted && (await window.Notification?.requestPermission()) === "granted";
  stored.set("notifications", isGranted || null);
  showButtons(isWanted && !isGranted);
});
showButtons();
