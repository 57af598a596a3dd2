// Seeded rules for n8n's three trigger nodes, saved as its editor saves them.
"use strict";

const ZONES = [
  "UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Asia/Tokyo", "Australia/Sydney", "America/Santiago",
  "Pacific/Kiritimati", "Pacific/Honolulu",
];
const MACROS = "yearly monthly weekly daily hourly minutely secondly weekdays weekends".split(" ");
const CRON_FIELDS = [
  { low: 0, high: 59 },
  { low: 0, high: 59 },
  { low: 0, high: 23 },
  { low: 1, high: 31 },
  { low: 1, high: 12, names: "jan feb MAR apr May jun jul aug sep oct nov dec".split(" ") },
  { low: 0, high: 7, names: "sun MON tue Wed thu fri sat".split(" ") },
];

class Dice {
  constructor(seed) {
    this.state = BigInt(seed);
  }

  /** From `low` to `high`, both included. */
  between(low, high) {
    this.state = BigInt.asUintN(64, this.state * 6364136223846793005n + 1442695040888963407n);
    return low + (Number(this.state >> 32n) % (high - low + 1));
  }

  oneIn(count) {
    return this.between(1, count) === 1;
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** `object` less some of its keys, since exports leave out those at their defaults. */
  thinned(object) {
    return Object.fromEntries(Object.entries(object).filter(() => !this.oneIn(5)));
  }
}

function cronItem(dice, { low, high, names = [] }) {
  const first = dice.between(low, high);
  const last = dice.between(first, high);
  const spelt = (value) => (dice.oneIn(3) && names[value - low]) || value;
  const step = dice.oneIn(8) ? dice.between(high, 2 * high) : dice.between(1, Math.ceil(high / 3));
  const range = `${spelt(first)}-${spelt(last)}`;
  return dice.pick([spelt(first), range, `*/${step}`, `${spelt(first)}/${step}`, `${range}/${step}`, `${low}-${high}`]);
}

function cronExpression(dice) {
  if (dice.oneIn(25)) {
    return `@${dice.pick(MACROS)}`;
  }
  const list = (field) => Array.from({ length: dice.pick([1, 1, 1, 2, 3]) }, () => cronItem(dice, field)).join(",");
  // One time of day, more often than not, so that a few fires span enough days to show the day fields.
  const isDaily = !dice.oneIn(3);
  const fields = CRON_FIELDS.map((field, index) => {
    if (isDaily && index < 3) {
      return dice.between(field.low, field.high);
    }
    return dice.oneIn(index === 4 ? 2 : 4) ? "*" : list(field);
  });
  return fields.slice(dice.between(0, 1)).join(" ");
}

/** It has the keys of every field, as a rule does whose field was changed. */
function scheduleRule(dice) {
  const field = dice.pick([
    "seconds", "minutes", "hours", "days", "days", "weeks", "weeks", "weeks", "months", "months", "months",
    "cronExpression", "cronExpression", "cronExpression", "cronExpression",
  ]);
  return {
    ...dice.thinned({
      secondsInterval: dice.pick([1, 5, 10, 15, 20, dice.between(1, 59)]),
      minutesInterval: dice.pick([1, 2, 10, 15, 30, dice.between(1, 59)]),
      hoursInterval: dice.pick([2, 3, 4, 6, 8, 12, dice.between(1, 23)]),
      daysInterval: dice.pick([1, 2, 3, 7, dice.between(1, 31)]),
      weeksInterval: dice.between(1, 6),
      monthsInterval: dice.between(1, 14),
      triggerAtDay: [0, 1, 2, 3, 4, 5, 6].filter((day) => dice.oneIn(day === 0 ? 2 : 4)),
      triggerAtDayOfMonth: dice.between(dice.pick([1, 28]), 31),
      triggerAtHour: dice.between(0, 23),
      triggerAtMinute: dice.between(0, 59),
    }),
    ...(field === "days" ? {} : { field }),
    expression: cronExpression(dice),
  };
}

function cronNodeItem(dice) {
  return dice.thinned({
    mode: dice.pick(["everyMinute", "everyHour", "everyDay", "everyWeek", "everyMonth", "everyX", "everyX", "custom"]),
    hour: dice.between(0, 23),
    minute: dice.between(0, 59),
    dayOfMonth: dice.between(1, 31),
    weekday: String(dice.between(0, 6)),
    cronExpression: cronExpression(dice),
    value: dice.between(1, dice.pick([12, 100])),
    unit: dice.pick(["minutes", "hours"]),
  });
}

function node(dice) {
  if (dice.oneIn(30)) {
    const parameters = dice.thinned({ interval: dice.between(1, 500), unit: dice.pick(["minutes", "hours"]) });
    return { type: "n8n-nodes-base.interval", typeVersion: 1, parameters };
  }
  if (dice.oneIn(5)) {
    return { type: "n8n-nodes-base.cron", typeVersion: 1, parameters: { triggerTimes: { item: [cronNodeItem(dice)] } } };
  }
  const parameters = { rule: { interval: [scheduleRule(dice)] } };
  return { type: "n8n-nodes-base.scheduleTrigger", typeVersion: dice.pick([1, 1.2, 1.4]), parameters };
}

/** `count` workflows of one rule, each with an activation in the years 2026 to 2029. */
function cases(seed, count) {
  const dice = new Dice(seed);
  return Array.from({ length: count }, () => ({
    workflow: { nodes: [node(dice)], settings: { timezone: dice.pick(ZONES) } },
    activation: Date.UTC(2026, 0, dice.between(1, 1461), 0, 0, dice.between(0, 86399), dice.between(0, 999)),
  }));
}

module.exports = { cases };
