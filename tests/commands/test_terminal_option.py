WHERE = """
@fact.case
def where(lab):
    tui = lab.launch()
    tui.submit("Tell.", reply=Run("echo $TERM > where"))
    tui.approve()
    tui.expect_file("where")
    tui.expect_state("idle")
    tui.save_screen("ready", state="idle")
    lab.observe("where", (lab.work / "where").read_text().strip())
"""


def test_each_terminal_has_its_own_results_and_those_of_tmux_keep_their_names(project):
    project.scenario(WHERE)
    results = project.json("run", "--terminal", "tmux", "--terminal", "PTY")["results"]
    assert [(one["terminal"], one["outcome"]) for one in results] == [("tmux", "holds"), ("pty", "holds")]
    assert results[0]["observed"] != results[1]["observed"] == {"where": "xterm-256color"}
    project.tuilab("accept")
    assert {
        "facts/results/900/fake-1.9.0-linux.json",
        "facts/results/900/fake-1.9.0-linux-pty.json",
        "screens/fake/ready-v1-9-0.txt",
        "screens/fake/ready-v1-9-0-pty.txt",
    } < set(project.record())
    assert "detached" in project.tuilab("run", "--terminal", "xterm", status=2)
