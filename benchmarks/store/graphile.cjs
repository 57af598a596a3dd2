// graphile-worker's side of the store benchmarks. It takes one measure, and prints the time in milliseconds.
//
// usage: node graphile.cjs URL MEASURE SIZE CONCURRENCY

"use strict";

process.env.NO_LOG_SUCCESS = "1"; // Or it formats a line for every job.

const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const { Logger, makeWorkerUtils, run } = require("graphile-worker");

const [url, measureName, size, concurrency] = process.argv.slice(2);
const PATIENCE_MS = 300_000;

// The settings of https://worker.graphile.org/docs/performance.
const options = {
    noHandleSignals: true,
    logger: new Logger(() => (level, message) => {
        if (level === "error" || level === "warning") {
            console.error(message);
        }
    }),
    preset: {
        worker: {
            connectionString: url,
            concurrentJobs: Number(concurrency),
            maxPoolSize: Number(concurrency) + 1,
            localQueue: { size: 500 },
            completeJobBatchDelay: 0,
            failJobBatchDelay: 0,
        },
    },
};

const startWorker = (work) => run({ ...options, taskList: { work }, parsedCronItems: [] });
const emptyJobs = (count) => Array.from({ length: count }, () => ({ identifier: "work", payload: {} }));
const sql = (utils, text, values) => utils.withPgClient((client) => client.query(text, values));

async function requireJobs(utils, expected) {
    const { rows } = await sql(utils, "SELECT count(*)::int FROM graphile_worker._private_jobs");
    assert.equal(rows[0].count, expected, "the number of jobs in the queue");
}

/** Its SQL function, given the jobs as JSON, and spared from sending the rows back. */
function addBySql(utils, jobs) {
    const text = `SELECT count(*) FROM graphile_worker.add_jobs(
        ARRAY(SELECT json_populate_recordset(NULL::graphile_worker.job_spec, $1::json)))`;
    return sql(utils, text, [JSON.stringify(jobs)]);
}

async function timeEnqueue(utils, count, add) {
    const jobs = emptyJobs(count);
    const start = performance.now();
    await add(jobs);
    const time = performance.now() - start;
    await requireJobs(utils, count);
    return time;
}

/** From the start of the first job until the worker has stopped, by when the end of the last is committed. */
async function timeRun(utils, count) {
    await addBySql(utils, emptyJobs(count));
    await sql(utils, "VACUUM ANALYZE graphile_worker._private_jobs");

    let calls = 0;
    let first;
    let noteLast;
    const last = new Promise((resolve) => (noteLast = resolve));
    const worker = await startWorker(() => {
        first ??= performance.now();
        if (++calls === count) {
            noteLast();
        }
    });
    await last;
    await worker.stop();
    const time = performance.now() - first;

    assert.equal(calls, count, "the number of calls");
    await requireJobs(utils, 0);
    return time;
}

/** The median time from `addJob` to the start, with the worker idle. */
async function timeLatency(utils, count) {
    let noteStart;
    const worker = await startWorker(() => noteStart(performance.now()));
    await sleep(100); // Until it listens.
    const samples = [];
    while (samples.length < count) {
        await sleep(5);
        const started = new Promise((resolve) => (noteStart = resolve));
        const before = performance.now();
        await utils.addJob("work", {});
        samples.push((await started) - before);
    }
    await worker.stop();
    await requireJobs(utils, 0);
    return samples.sort((a, b) => a - b)[Math.floor(count / 2)];
}

const measures = {
    run: timeRun,
    latency: timeLatency,
    enqueue: (utils, count) => timeEnqueue(utils, count, (jobs) => utils.addJobs(jobs)),
    "enqueue-sql": (utils, count) => timeEnqueue(utils, count, (jobs) => addBySql(utils, jobs)),
};

async function inNewSchema(measure, count) {
    const utils = await makeWorkerUtils(options);
    try {
        await utils.migrate();
        return await measure(utils, count);
    } finally {
        await sql(utils, "DROP SCHEMA graphile_worker CASCADE");
        await sql(utils, "CHECKPOINT");
        await utils.release();
    }
}

async function main() {
    setTimeout(() => assert.fail("gave up waiting for a job"), PATIENCE_MS).unref();
    const measure = measures[measureName];
    await inNewSchema(measure, Math.ceil(Number(size) / 5)); // So that the JavaScript is compiled before it is timed.
    console.log(await inNewSchema(measure, Number(size)));
}

main().catch((error) => {
    console.error(error);
    process.exit(1);
});
