from tuilab import Fact, Lab

fact = Fact(
    105,
    "Closing the terminal does not end everything that an agent started",
    method="The pane was destroyed, as when a window is closed, so the agent got SIGHUP and lost its tty.",
    mechanism="""
    A hang-up reaches the pane's own processes. A daemon, and a command in a session of its own, end only
    if the agent ends them. A driver that must leave nothing behind has to track processes itself.
    """,
)

SITUATIONS = {"idle": "idle", "streaming": "while an answer streams", "running": "while a command runs"}


@fact.case(params={"situation": list(SITUATIONS)})
def close(lab: Lab, situation: str) -> None:
    """The terminal was closed in three situations, to see what is left."""
    scene = lab.reach(situation)
    with lab.step(SITUATIONS[situation], table="The terminal closes"):
        scene.tui.hang_up()
        scene.observe()
        lab.observe(
            "agent processes live",
            any(name != "job" for name in scene.tui.processes),
            otherwise="no agent process left",
        )
