export * as api from "../api/index.js";
