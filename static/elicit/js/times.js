// Times in the person's own zone, and countdowns.
import { all } from "./dom.js";

const clock = new Intl.DateTimeFormat([], { timeStyle: "short" });
const dated = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en");
const deadlines = new WeakMap();

function label(time) {
  const at = new Date(time.dateTime);
  const minutes = Math.floor((Date.now() - at) / 60000);
  if ("ago" in time.dataset) {
    if (minutes < 60) return minutes < 1 ? "a moment ago" : relative.format(-minutes, "minute");
    return minutes < 2880 ? relative.format(-Math.floor(minutes / 60), "hour") : `on ${dated.format(at)}`;
  }
  return (at.toDateString() === new Date().toDateString() ? clock : dated).format(at);
}

function countdown(time) {
  const left = Math.ceil((deadlines.get(time) - Date.now()) / 1000);
  const [days, hours, minutes] = [left / 86400, (left % 86400) / 3600, (left % 3600) / 60].map(Math.floor);
  const short = `${minutes}:${String(left % 60).padStart(2, "0")}`;
  time.textContent = left <= 0 ? "Time is up" : `${days ? `${days} d ${hours} h` : hours ? `${hours} h ${minutes} min` : short} left`;
  time.classList.toggle("soon", left <= 30);
}

export function showTimes(root) {
  for (const time of all("time", root)) {
    time.title = dated.format(new Date(time.dateTime));
    if (!time.dataset.secondsLeft) {
      time.textContent = label(time);
      continue;
    }
    if (!deadlines.has(time)) deadlines.set(time, Date.now() + time.dataset.secondsLeft * 1000);
    countdown(time);
  }
}

setInterval(() => all("time.countdown").forEach(countdown), 500);
setInterval(() => showTimes(document), 30000);
