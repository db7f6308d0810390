from tuilab.session.waiting import look_until

PATIENCE = 120


def until(test):
    assert look_until(test, PATIENCE)


def reaches(truth, state, activity=None):
    is_there = look_until(lambda: truth.state == state and activity in (None, truth.activity), PATIENCE)
    assert is_there, truth.changes


def start(stage, name="one", command="fake", cwd=None):
    """In a login shell of a detached tmux, as drivers do. Gives the launch when it is idle."""
    count = len(stage.agents)
    stage.run(["tmux", "new-session", "-d", "-s", name, "-x", "100", "-y", "30"], cwd=cwd, check=True)
    keys(stage, name, command, "Enter")
    until(lambda: len(stage.agents) > count)
    reaches(stage.agents[-1].truth, "idle")
    return stage.agents[-1]


def keys(stage, name, *names):
    stage.run(["tmux", "send-keys", "-t", name, *names], check=True)
