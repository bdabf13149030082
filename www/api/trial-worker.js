// The package's worker for the trials of a study. The page has `serveTrials` in its engine instead.

import { answerCalls } from "./threads.js";
import { trials } from "./trials.js";

answerCalls(trials);
