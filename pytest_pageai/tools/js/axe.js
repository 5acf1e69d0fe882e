// Loads axe-core, whose source replaces the line in capitals, and leaves the page's own globals as they were.
() => {
  const own = Object.getOwnPropertyDescriptor(window, "axe");
  const [module, define] = [{ exports: {} }, undefined];
  // Timers never fire under a paused clock, or in a frame that may not run scripts.
  const setTimeout = (work, delay) => (delay > 10 ? window.setTimeout(work, delay) : void Promise.resolve().then(work));
  AXE_SOURCE;
  Object.defineProperty(window, Symbol.for("pageai.axe"), { value: module.exports });
  own ? Object.defineProperty(window, "axe", own) : delete window.axe;
}
