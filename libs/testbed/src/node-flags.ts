/** V8 spends over a second optimising PGlite's start-up code, which a short-lived server never regains. */
export const SHORT_LIVED_FLAGS = ['--wasm-tiering-budget=200000000'];
