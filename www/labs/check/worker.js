// Replays hand-ins in a worker. A hand-in's code can change all that is in its worker, so the page gives each one
// with code a fresh one.

import { bindings } from "../../api/init.js";
import { withOwnData } from "../../api/own-data.js";
import { Session } from "../../engine/session.js";

/** @import { Config, FullConfig } from "../../api/types.js" */

/** It stands in for code while settings are compared, so that none runs. */
const INERT = "const step = ({ x }) => ({ x });";

export class Service extends Session {
  /**
   * What the engine makes of a config, with every default filled in. Its code is not run.
   * @param {Config} config
   */
  describe(config) {
    const inert = (/** @type {any} */ holder) =>
      holder?.code === undefined ? holder : { ...holder, code: INERT };
    const changes = config.changes?.map((change) => ({ ...change, set: inert(change.set) }));
    const race = new (bindings().RaceHandle)({
      ...config,
      optimizers: config.optimizers?.map(inert),
      changes,
    });
    const [info, sheets] = [race.info(), race.racerSheets()];
    race.free();
    const optimizers = info.config.optimizers.map((racer, index) => {
      const { code } = /** @type {{ code?: string }} */ (config.optimizers[index]);
      return code === undefined ? racer : { ...racer, code };
    });
    const full = withOwnData({ ...info.config, optimizers, changes: config.changes ?? [] }, config);
    return { info, sheets, full: /** @type {FullConfig} */ (full) };
  }
}
