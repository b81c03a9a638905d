// Each kind of number has one format, whatever its size and wherever it stands.

const formatNumber = (value, decimals = 0) => value.toLocaleString("en",
  { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

const formatDuration = (ns, decimals = 3) => `${formatNumber(ns / 1e6, decimals)} ms`;
const formatSeconds = (seconds) => formatDuration(seconds * 1e9);
const formatShare = (part, whole) => `${formatNumber(whole ? 100 * part / whole : 0, 1)}%`;
const formatRatio = (ratio) => `${formatNumber(ratio, 2)}\u00d7`;
const formatBytes = (bytes) => `${formatNumber(bytes / 2 ** 20, 1)} MiB`;
const plural = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

const MAX_NAME = 80;

// Leaves out the middle of a long name.
function shorten(name) {
  const letters = [...name], half = MAX_NAME / 2;
  if (letters.length <= MAX_NAME) return name;
  return [...letters.slice(0, half), "\u2026", ...letters.slice(-half)].join("");
}

const FIRST_GUEST = 1024;
const threadName = (tid) => (tid < FIRST_GUEST ? `worker ${tid}` : `guest ${tid - FIRST_GUEST}`);
