// Compares nextfire's fires with n8n's. A case passes if they are the same, or if all that parts them is one of the
// differences that docs/formats.md lists.
//
// usage: node compare.js FIRES_PROGRAM COUNT SEED
"use strict";

const { execFileSync } = require("node:child_process");
const { isDeepStrictEqual } = require("node:util");
const moment = require("moment-timezone");
const { cases } = require("./cases");
const { firesOf, ruleOf } = require("./oracle");

const FIRES = 10;
const HOUR = 3_600_000;

/** The period of a rule whose interval does not divide the next larger unit, in ms. */
function unevenPeriod(rule) {
  const [unit, perCycle] = { seconds: [1000, 60], minutes: [60_000, 60], hours: [HOUR, 24] }[rule.field] ?? [];
  const interval = rule[`${rule.field}Interval`];
  return unit && perCycle % interval !== 0 ? interval * unit : undefined;
}

/** Such a rule keeps n8n's period, on a grid of wall time from 1970. */
function isOnGrid({ rule, zone, ours, activation }) {
  const period = unevenPeriod(rule);
  const wall = (time) => time + moment.tz(time, zone).utcOffset() * 60_000;
  const shift = rule.field === "hours" ? rule.triggerAtMinute * 60_000 : 0;
  const isRight = (time, index) => {
    const gap = wall(time) - wall(ours[index - 1] ?? activation);
    return (wall(time) - shift) % period === 0 && (index === 0 ? gap <= period : gap === period);
  };
  const reach = period + 2 * HOUR;
  return period && ours.length === FIRES && ours.every((time, i) => isRight(time, i) || isNearChange(time, zone, reach));
}

function isNearChange(time, zone, reach) {
  return moment.tz(time - reach, zone).utcOffset() !== moment.tz(time + 2 * HOUR, zone).utcOffset();
}

/** Whether the fires that pass `keep` are the same, as far as both lists go. */
function agreeOn({ ours, theirs }, keep) {
  const end = Math.min(...[ours, theirs].map((fires) => (fires.length === FIRES ? fires.at(-1) : Infinity)));
  const kept = (fires) => fires.filter((time) => time <= end && keep(time));
  return isDeepStrictEqual(kept(ours), kept(theirs));
}

/** After a change of the clocks, n8n's count of hours can also drop the next tick. */
function agreeAwayFromChanges(result) {
  const hours = 2 + (result.rule.field === "hours" ? result.rule.hoursInterval : 0);
  return agreeOn(result, (time) => !isNearChange(time, result.zone, hours * HOUR));
}

/** n8n counts every year as 365 days and 52 weeks. 2028 and 2032 have a day more, and 2028 and 2033 a week more. */
function agreeUntilLongYearEnds(result) {
  const { rule, zone, activation } = result;
  const ends = { days: ["2029-01-01", "2033-01-01"], weeks: ["2028-12-31", "2034-01-01"] }[rule.field] ?? [];
  const end = ends.map((date) => moment.tz(date, zone).valueOf()).find((time) => time > activation);
  const isCompared = (time) => time < end && !isNearChange(time, zone, 2 * HOUR);
  return end && rule[`${rule.field}Interval`] > 1 && agreeOn(result, isCompared);
}

const OUTCOMES = [
  ["the same", ({ ours, theirs }) => isDeepStrictEqual(ours, theirs)],
  ["on the grid, for an uneven interval", isOnGrid],
  ["the same but for a change of the clocks", agreeAwayFromChanges],
  ["the same until a long year ends", agreeUntilLongYearEnds],
];

function askNextfire(program, questions) {
  const input = questions.map((question) => `${JSON.stringify(question)}\n`).join("");
  return execFileSync(program, { input, encoding: "utf8", maxBuffer: Infinity }).trim().split("\n").map(JSON.parse);
}

async function outcomeOf(question, { fires: ours, error }) {
  const { workflow, activation } = question;
  const theirs = await firesOf(question);
  const result = { ours, theirs, activation, rule: ruleOf(workflow.nodes[0]), zone: workflow.settings.timezone };
  const [outcome] = (ours && OUTCOMES.find(([, applies]) => applies(result))) ?? ["WRONG"];
  if (outcome === "WRONG") {
    const shown = (times) => times.map((time) => moment.tz(time, result.zone).format()).join(" ");
    console.log(`${JSON.stringify(result.rule)} in ${result.zone} from ${shown([activation])}`);
    console.log(`  n8n:      ${shown(theirs)}\n  nextfire: ${error ?? shown(ours)}`);
  }
  return outcome;
}

async function main([program, count, seed]) {
  const questions = cases(seed, Number(count)).map((question) => ({ ...question, count: FIRES }));
  const answers = askNextfire(program, questions);
  const tally = Object.fromEntries([...OUTCOMES, ["WRONG"]].map(([outcome]) => [outcome, 0]));
  for (const [index, question] of questions.entries()) {
    tally[await outcomeOf(question, answers[index])] += 1;
  }
  for (const [outcome, times] of Object.entries(tally)) {
    console.log(`${String(times).padStart(6)} ${outcome}`);
  }
  process.exit(tally.WRONG === 0 ? 0 : 1);
}

main(process.argv.slice(2));
