// Runs n8n's own trigger nodes, and the `cron` package that n8n drives them with, on a clock that is moved by hand.
"use strict";

const { CronTime } = require("cron");
const { NodeHelpers } = require("n8n-workflow");
const { Cron } = require("n8n-nodes-base/dist/nodes/Cron/Cron.node");
const { Interval } = require("n8n-nodes-base/dist/nodes/Interval/Interval.node");
const { ScheduleTrigger } = require("n8n-nodes-base/dist/nodes/Schedule/ScheduleTrigger.node");

const NODE_TYPES = {
  "n8n-nodes-base.scheduleTrigger": new ScheduleTrigger(),
  "n8n-nodes-base.cron": new Cron(),
  "n8n-nodes-base.interval": new Interval(),
};

let clock = 0;
Date.now = () => clock;

/** The node's parameters with the editor's defaults, as n8n fills them in when it loads a workflow. */
function parametersOf(node) {
  const { description } = NODE_TYPES[node.type];
  return NodeHelpers.getNodeParameters(description.properties, node.parameters, true, false, node, description);
}

/** The one rule of a node, with those defaults. */
function ruleOf(node) {
  const parameters = parametersOf(node);
  return parameters.rule?.interval[0] ?? parameters.triggerTimes?.item[0] ?? parameters;
}

/** `expression` with 0 for each leading field that n8n picked at random. */
function withoutChance(expression, rule) {
  if (["seconds", "cronExpression"].includes(rule.field) || rule.mode === "custom") {
    return expression;
  }
  const picked = rule.mode === "everyX" && rule.unit === "hours" ? 2 : 1;
  return expression.split(" ").fill("0", 0, picked).join(" ");
}

/** Activates the workflow's node. Returns its timer: how to find the next tick, and what to call then. */
async function activate({ nodes: [node], settings }, onFire) {
  const parameters = parametersOf(node);
  const staticData = {};
  let timer;
  const registerCron = ({ expression }, tick) => {
    const time = new CronTime(withoutChance(expression, ruleOf(node)), settings.timezone);
    timer = { next: () => time.sendAt().toMillis(), tick };
  };
  globalThis.setInterval = (tick, period) => {
    timer = { next: () => clock + period, tick };
  };
  await NODE_TYPES[node.type].trigger.call({
    emit: onFire,
    getMode: () => "trigger",
    getNode: () => node,
    getNodeParameter: (name) => parameters[name],
    getTimezone: () => settings.timezone,
    getWorkflow: () => ({ id: "workflow" }),
    getWorkflowStaticData: () => staticData,
    helpers: { registerCron, returnJsonArray: (items) => items },
  });
  return timer;
}

/** The first `count` fires after `activation`, in ms. There are fewer if `cron` finds no tick within its 8 years. */
async function firesOf({ workflow, activation, count }) {
  const fires = [];
  clock = activation;
  const timer = await activate(workflow, () => fires.push(clock));
  while (fires.length < count) {
    try {
      // Where the clocks go back, `cron` can name a time that has passed. Its jobs then wait for the one after.
      const next = timer.next();
      const isAhead = next > clock;
      clock = isAhead ? next : clock + 1000;
      if (isAhead) {
        timer.tick();
      }
    } catch (failure) {
      if (!failure.message.includes("No execution date was found")) {
        throw failure;
      }
      break;
    }
  }
  return fires;
}

module.exports = { firesOf, ruleOf };
