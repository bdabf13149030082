import engine from "#built/engine";

export const api = () => engine().api;
