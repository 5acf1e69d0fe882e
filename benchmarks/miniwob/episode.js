// Starts a seeded MiniWoB++ episode with no time limit, and gives its instruction.
(seed) => {
  // The score board and the click overlay belong to the harness. A planner must not see its reward.
  const style = document.createElement("style");
  style.textContent = "#reward-display, #click-canvas, #sync-task-cover { display: none !important }";
  document.head.append(style);
  document.body.removeEventListener("click", core.canvasDrawClick);

  core.countdownTimer = () => {};
  core.EPISODE_MAX_TIME = 2 ** 30;
  // The page calls this once it has given its reward, to offer the next episode.
  core.startEpisode = () => {
    for (const part of document.body.children) part.style.display = "none";
    document.body.appendChild(document.createElement("p")).textContent = "The episode is over.";
  };

  Math.seedrandom(seed);
  core.startEpisodeReal();
  const said = core.getUtterance();
  return said.utterance ?? said;
}
