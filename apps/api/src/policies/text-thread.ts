// The worker thread of `PolicyText`. The build makes text-worker.js of this file.
import { parentPort } from 'node:worker_threads';
import { answer, type TextJob } from './text-jobs';

parentPort!.on('message', (job: TextJob) => parentPort!.postMessage(answer(job)));
